//! Code as a value. It is an object of the host's, which set-up takes apart and puts together. Where it holds a value
//! that differs by item, that object has a symbol, a *hole*, and the value goes beside it.

use super::context::Profiler;
use crate::host::Query;
use crate::parameter::ObjectId;
use crate::scope::Invoked;
use crate::sites::Eval;
use crate::syntax::{Expr, Literal, Name};
use crate::value::{Arg, Attributes, Closure, Code, Env, Id, Value};

const WITH_HOLES: &str = ".language";
/// Begins the symbol of a hole.
const HOLE: &str = " value ";

pub struct Quoted {
    pub code: ObjectId,
    pub holes: Vec<Arg>,
}

impl Profiler<'_> {
    /// The names of some arguments, with "" for none.
    pub fn tags_object<'n>(&self, names: impl IntoIterator<Item = &'n Option<Name>>) -> ObjectId {
        let tags = names.into_iter().map(|name| Some(name.clone().unwrap_or_default()));
        self.object(Query::Literal(Literal::Character(tags.collect())))
    }

    pub fn symbol_object(&self, name: &Name) -> ObjectId {
        self.call_on(".symbol", [self.string_object(name)])
    }

    /// R's object for a piece of code.
    pub fn code_object(&self, expr: &Expr, code: Code) -> Eval<ObjectId> {
        let syntax = |node| match code {
            Code::User { closure, .. } => Ok(self.object(Query::Syntax { closure, node })),
            Code::Library => self.unsupported("the library quotes a function"),
        };
        match expr {
            Expr::Literal(literal) => Ok(self.object(Query::Literal(literal.clone()))),
            Expr::Symbol(name) => Ok(self.symbol_object(name)),
            Expr::Missing => Ok(self.symbol_object(&"".into())),
            Expr::Call(call) if code == Code::Library => {
                let tags = self.tags_object([&None].into_iter().chain(call.arguments.iter().map(|it| &it.name)));
                let parts = [&call.callee].into_iter().chain(call.arguments.iter().map(|it| &it.value));
                let parts = parts.map(|part| self.code_object(part, code)).collect::<Eval<Vec<_>>>()?;
                Ok(self.call_on(".call_of", [tags].into_iter().chain(parts)))
            }
            Expr::Call(call) => syntax(call.node),
            Expr::Function(function) => syntax(function.node),
            &Expr::Embedded(node) => syntax(node),
        }
    }

    /// R's object for a function, with its code but perhaps not its environment.
    pub fn function_object(&self, function: &Value) -> Eval<ObjectId> {
        match function {
            Value::Known(name) => Ok(self.object(Query::Global(name.clone()))),
            Value::Closure(it) => match it.code {
                Code::User { closure, .. } if it.function.node.0 == 0 => Ok(closure),
                code => {
                    let syntax = self.code_object(&Expr::Function(it.function.clone()), code)?;
                    Ok(self.call_on(".function_from", [syntax]))
                }
            },
            other => self.unsupported(format!("this needs a function, and got {}", self.describe(other))),
        }
    }

    pub fn has_holes(&self, value: &Value) -> bool {
        self.has_first_class(value, WITH_HOLES)
    }

    /// `each`, which also tells apart the calls with holes that several branches made.
    pub fn each_code(&mut self, value: &Value, f: &mut dyn FnMut(&mut Self, &Value) -> Eval<Value>) -> Eval<Value> {
        self.each(value, &mut |cx, value| match value {
            Value::List(parts) if cx.has_holes(value) => cx.each(&parts.elements[0], &mut |cx, code| {
                f(
                    cx,
                    &Value::list(vec![code.clone(), parts.elements[1].clone()])
                        .with_attributes(parts.attributes.clone()),
                )
            }),
            _ => f(cx, value),
        })
    }

    pub(super) fn is_hole(&self, name: &Name, frame: Id) -> bool {
        name.starts_with(HOLE) && self.frame_with(name, Env::Frame(frame), false).is_some()
    }

    /// Whether it is code for some items, and not the same for all. A hole would hide that from evaluation.
    pub fn is_varying_code(&self, value: &Value) -> bool {
        match value {
            Value::Choice(it) => it.alternatives.iter().any(|it| it.is_code() || self.has_holes(it)),
            Value::List(parts) => self.has_holes(value) && matches!(parts.elements[0], Value::Choice(_)),
            _ => false,
        }
    }

    /// `f` of these parts of some code, in a branch for each form of those that are code themselves.
    pub fn each_of_parts(&mut self, parts: &[Arg], f: &mut dyn FnMut(&mut Self, &[Arg]) -> Eval<Value>) -> Eval<Value> {
        let Some(at) = parts.iter().position(|part| self.is_varying_code(&part.value)) else { return f(self, parts) };
        self.each_code(&parts[at].value, &mut |cx, form| {
            let mut parts = parts.to_vec();
            parts[at].value = form.clone();
            cx.each_of_parts(&parts, f)
        })
    }

    /// A value as a part of some code.
    pub fn embedded(&mut self, value: &Value) -> Eval<Quoted> {
        match value {
            _ if self.is_varying_code(value) => {
                self.unsupported("a part of some code differs by item; make the whole call within each branch")
            }
            Value::List(parts) if self.has_holes(value) => {
                let code = self.origin_of(&parts.elements[0]).expect("code that does not vary is shared");
                Ok(Quoted { code, holes: self.as_lazy_arguments(&parts.elements[1])? })
            }
            Value::Opaque(_) => self.unsupported("code is made of something that only R has"),
            _ => Ok(self.origin_of(value).map_or_else(|| self.hole_for(value), |code| Quoted { code, holes: vec![] })),
        }
    }

    fn hole_for(&mut self, value: &Value) -> Quoted {
        let name: Name = format!("{HOLE}{}", self.state.new_id().0).into();
        Quoted { code: self.symbol_object(&name), holes: vec![Arg::named(&name, value.clone())] }
    }

    /// The code that a set-up function makes of these parts. A hole by itself is its value.
    pub fn assembled(&mut self, function: &str, head: &[ObjectId], parts: Vec<Quoted>) -> Eval<Value> {
        let objects = head.iter().copied().chain(parts.iter().map(|it| it.code));
        let code = self.call_on(function, objects);
        let mut holes: Vec<_> = parts.into_iter().flat_map(|it| it.holes).collect();
        if !holes.is_empty() {
            let symbols = self.strings_of(self.call_on(".symbols_of_code", [code]));
            holes.retain(|hole| hole.name.as_ref().is_some_and(|name| symbols.contains(name)));
        }
        let code = self.import(code)?;
        match holes.first() {
            Some(hole) if code.is_shared("symbol") => Ok(hole.value.clone()),
            _ => Ok(self.with_holes(code, holes)),
        }
    }

    fn with_holes(&self, code: Value, holes: Vec<Arg>) -> Value {
        let (names, values): (Vec<_>, Vec<_>) = holes.into_iter().filter_map(|it| Some((it.name?, it.value))).unzip();
        if values.is_empty() {
            return code;
        }
        let holes = Value::list(values).with_attributes(Attributes::default().with("names", self.strings(names)));
        Value::list(vec![code, holes]).with_attributes(Attributes::default().with("class", self.strings([WITH_HOLES])))
    }

    /// A frame in which some code runs as it would in `env`, and that code. `env` gets its holes.
    pub fn frame_for_code(&mut self, code: &Value, env: Env) -> Eval<(Id, Expr)> {
        let Quoted { code, holes } = self.embedded(code)?;
        let Value::Closure(getter) = self.import(self.call_on(".function_of_code", [code]))? else {
            return self.unsupported("a device cannot evaluate this code");
        };
        let body = getter.function.body.clone();
        let outer = std::mem::replace(&mut self.invoking, Invoked::AsScope);
        let author = self.enter_frame(&Closure { env, ..(*getter).clone() }, vec![], None);
        self.invoking = outer;
        let frame = match (env, body.assigned_names().first()) {
            (Env::Frame(home), _) => self.frame_among(home, author?),
            (_, Some(name)) => return self.refuse_write(name),
            _ => author?,
        };
        for Arg { name, value } in holes {
            self.scopes.state.set(self.state.variable(frame, &name.expect("a hole has a name")), value);
        }
        Ok((frame, body))
    }

    pub fn promise_of_code(&mut self, code: &Value, env: Env) -> Eval<Value> {
        let (frame, body) = self.frame_for_code(code, env)?;
        Ok(self.delay(&body, frame, false, 0))
    }
}
