//! R code as the compiler receives it. R does the parsing.

use serde::{Deserialize, Serialize};
use std::rc::Rc;

pub type Name = Rc<str>;

/// R's missing integer and missing logical.
pub const NA_INTEGER: i32 = i32::MIN;
/// R's missing double: a NaN whose low word is 1954.
pub const NA_REAL: f64 = f64::from_bits(0x7FF8_0000_0000_07A2);

/// A vector with no attributes. Doubles are kept as bits, so that NA, NaN and -0 each equal only themselves.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Literal {
    Null,
    Logical(Vec<i32>),
    Integer(Vec<i32>),
    Double(Vec<u64>),
    Character(Vec<Option<Name>>),
}

/// Numbers a call, `function` or embedded object within its outermost function. The host chooses the numbers; they
/// must be the same whenever the code is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    /// `NULL` or a constant of length one.
    Literal(Literal),
    Symbol(Name),
    /// The empty argument of `x[, 1]`.
    Missing,
    Call(Rc<Call>),
    Function(Rc<Function>),
    /// An object that the host is asked for: one that was spliced into the code, or a number that an edit may change.
    Embedded(NodeId),
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub node: NodeId,
    pub callee: Expr,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Function {
    pub node: NodeId,
    pub formals: Vec<Formal>,
    pub body: Expr,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Formal {
    pub name: Name,
    pub default: Option<Expr>,
}

impl Expr {
    /// A symbol, or a string where R takes one for a name.
    pub fn as_name(&self) -> Option<Name> {
        match self {
            Expr::Symbol(name) => Some(name.clone()),
            Expr::Literal(Literal::Character(strings)) => strings.first()?.clone(),
            _ => None,
        }
    }

    /// Visits this expression and all within it, but not what is within a function.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        if let Expr::Call(call) = self {
            call.callee.walk(visit);
            call.arguments.iter().for_each(|argument| argument.value.walk(visit));
        }
    }

    /// Every name in it, also within functions.
    pub fn names(&self) -> Vec<Name> {
        let mut names = Vec::new();
        self.walk(&mut |expr| match expr {
            Expr::Symbol(name) => names.push(name.clone()),
            Expr::Function(inner) => {
                names.extend(inner.formals.iter().flat_map(|it| &it.default).chain([&inner.body]).flat_map(Expr::names))
            }
            _ => {}
        });
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The calls of this function in it, outermost first, but not those within a function.
    pub fn calls_of(&self, function: &str) -> Vec<&Call> {
        let mut calls = Vec::new();
        self.walk(&mut |expr| {
            calls.extend(if let Expr::Call(it) = expr { Some(&**it).filter(|it| it.is(function)) } else { None })
        });
        calls
    }

    /// Whether `missing()` or `substitute()` may ask about an argument that has been assigned by then.
    pub fn asks_after_assigning(&self, name: &Name) -> bool {
        let (mut is_assigned, mut asks) = (false, false);
        self.walk(&mut |expr| match expr {
            Expr::Call(call) if call.is("missing") || call.is("substitute") => {
                asks |= is_assigned && expr.names().contains(name)
            }
            Expr::Call(call) if ["for", "while", "repeat"].into_iter().any(|it| call.is(it)) => {
                is_assigned = is_assigned || expr.assigned_names().contains(name)
            }
            Expr::Call(call) if call.is("<-") || call.is("=") => {
                is_assigned |= call.assigned_name().as_ref() == Some(name)
            }
            _ => {}
        });
        asks
    }

    /// The local variables that it may assign.
    pub fn assigned_names(&self) -> Vec<Name> {
        let mut names = Vec::new();
        self.walk(&mut |expr| match expr {
            Expr::Call(call) if call.is("<-") || call.is("=") || call.is("for") => names.extend(call.assigned_name()),
            _ => {}
        });
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl Function {
    pub fn formal_names(&self) -> Vec<&str> {
        self.formals.iter().map(|formal| &*formal.name).collect()
    }
}

impl Call {
    pub fn is(&self, function: &str) -> bool {
        matches!(&self.callee, Expr::Symbol(name) if &**name == function)
    }

    /// The variable at the heart of an assignment's target, as `x` in `names(x)[2] <- "b"`.
    pub fn assigned_name(&self) -> Option<Name> {
        match &self.arguments.first()?.value {
            Expr::Call(inner) => inner.assigned_name(),
            target => target.as_name(),
        }
    }
}

/// The number in a name such as `..2`.
pub fn dot_place(name: &str) -> Option<usize> {
    name.strip_prefix("..")?.parse().ok()
}

/// `f`, for `package::f`.
pub fn unqualified(function: &str) -> &str {
    function.split_once("::").filter(|(package, _)| !package.is_empty()).map_or(function, |(_, name)| name)
}
