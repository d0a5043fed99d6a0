//! Questions, answers and parameters in R's words.

use crate::host::{Description, Kind, Query};
use crate::ir::Const;
use crate::parameter::{ObjectId, Parameter};
use crate::syntax::Literal;

/// Gives the question that an object answers.
pub type Queries<'a> = &'a dyn Fn(ObjectId) -> Option<Query<ObjectId>>;

/// R code that gives the object, cut short where it is deep.
pub fn object_name(object: ObjectId, queries: Queries, depth: u32) -> String {
    let name = |object| if depth == 0 { "...".into() } else { object_name(object, queries, depth - 1) };
    match queries(object) {
        Some(Query::Variable { name, .. } | Query::Global(name)) => name.to_string(),
        Some(Query::MayAct { name, .. }) => format!("whether {name} may have a side effect"),
        Some(Query::Dots { .. }) => "...names()".into(),
        Some(Query::ForeignMethods(_) | Query::ForeignMethodsFor(_)) => "the methods in force".into(),
        Some(Query::Element { list, index }) => format!("{}[[{}]]", name(list), index + 1),
        Some(Query::Attribute { object, name: attribute }) => format!("attr({}, \"{attribute}\")", name(object)),
        Some(Query::Literal(literal)) => literal_text(&literal),
        Some(Query::Call { function, arguments }) => {
            let arguments = arguments
                .iter()
                .map(|(tag, it)| tag.as_ref().map_or(String::new(), |tag| format!("{tag} = ")) + &name(*it));
            let function = object_name(function, queries, 0);
            call_text(&function, &arguments.collect::<Vec<_>>())
        }
        _ => "the call".into(),
    }
}

fn call_text(function: &str, arguments: &[String]) -> String {
    match arguments {
        _ if function.starts_with(|c: char| c.is_alphabetic() || c == '.') => {
            format!("{function}({})", arguments.join(", "))
        }
        [whole, indices @ ..] if function == "[" => format!("{whole}[{}]", indices.join(", ")),
        [whole, indices @ ..] if function == "[[" => format!("{whole}[[{}]]", indices.join(", ")),
        [left, right] if !function.ends_with("<-") => format!("({left} {function} {right})"),
        _ => format!("`{function}`({})", arguments.join(", ")),
    }
}

pub fn literal_text(literal: &Literal) -> String {
    let number = |number: f64| if number.is_nan() { "NA".into() } else { number.to_string() };
    let elements: Vec<String> = match literal {
        Literal::Null => return "NULL".into(),
        Literal::Logical(all) => {
            all.iter().map(|&it| ["FALSE", "TRUE"].get(it as usize).unwrap_or(&"NA").to_string()).collect()
        }
        Literal::Integer(all) => all.iter().map(|&it| Const::Int(it).to_string()).collect(),
        Literal::Double(all) => all.iter().map(|&bits| number(f64::from_bits(bits))).collect(),
        Literal::Character(all) => {
            all.iter().map(|it| it.as_ref().map_or("NA".into(), |it| format!("{it:?}"))).collect()
        }
    };
    if let [only] = &elements[..] { only.clone() } else { format!("c({})", elements.join(", ")) }
}

pub fn parameter_name(parameter: Parameter, queries: Queries) -> String {
    let name = |object| object_name(object, queries, 3);
    match parameter {
        Parameter::Items => "items".into(),
        Parameter::Length(object) => format!("length({})", name(object)),
        Parameter::Extent(object, axis) => format!("dim({})[{}]", name(object), axis + 1),
        Parameter::Number(object, 0) => name(object),
        Parameter::Number(object, index) => format!("{}[{}]", name(object), index + 1),
    }
}

pub fn description_text(description: &Description) -> String {
    match description {
        Description::Failed => "not defined".into(),
        Description::Active => "an active binding".into(),
        Description::Null => "NULL".into(),
        Description::Atomic { kind, outline, .. } => {
            let shape = ["vector", "array", "matrix"].get(outline.rank as usize).unwrap_or(&"array");
            let article = if *kind == Kind::Integer { "an" } else { "a" };
            format!("{article} {} {}", kind.type_name(), outline.class.first().map_or(*shape, |class| class))
        }
        Description::List { outline } => outline.class.first().map_or("a list".into(), |class| format!("a {class}")),
        Description::Closure { .. } => "the same function".into(),
        Description::Known { name } => format!("R's `{name}`"),
        Description::Other { type_name, .. } => format!("of type {type_name}"),
    }
}
