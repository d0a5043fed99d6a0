//! The sweeps over a long list that `.pack()` of `inst/library/setup/packing.R` would be slow at.

use crate::r::{Object, Type};
use compiler::syntax::NA_INTEGER;

/// For each element, whether it can share a layout with the first.
pub fn is_like_first(list: &Object) -> Object {
    let Some(first) = list.elements().next() else { return Object::vector(Type::LGLSXP, 0) };
    let (model, [dim, class, names]) = (first.stored_attributes(), ["dim", "class", "names"].map(Object::symbol));
    let agrees = |(symbol, value): &(Object, Object)| {
        model.iter().find(|(own, _)| own == symbol).is_some_and(|(_, own)| match symbol {
            _ if *symbol == dim => own.len() == value.len(),
            _ if *symbol == class || (*symbol == names && first.type_of() == Type::VECSXP) => own.is_identical(value),
            _ => true,
        })
    };
    let is_alike = |index| {
        let element = list.element(index);
        let attributes = element.stored_attributes();
        element.type_of() == first.type_of() && attributes.len() == model.len() && attributes.iter().all(agrees)
    };
    Object::from_integers(Type::LGLSXP, (0..list.len()).map(|index| is_alike(index).into()))
}

/// The list of each element's attribute, or of the first one's alone if all are identical. Automatic row names stay in
/// their short form.
pub fn attribute_of_each(list: &Object, name: &str) -> Object {
    let symbol = Object::symbol(name);
    let value = |index| {
        let element = list.element(index);
        let stored = element.stored_attributes().into_iter().find(|(own, _)| *own == symbol).map(|it| it.1);
        let is_short = |it: &Object| it.type_of() == Type::INTSXP && matches!(it.integers(), [NA_INTEGER, ..0]);
        stored
            .filter(|it| name != "row.names" || it.len() != 2 || is_short(it))
            .unwrap_or_else(|| element.attribute(name))
    };
    let first = value(0);
    let count = if (1..list.len()).all(|index| value(index).is_identical(&first)) { 1 } else { list.len() };
    Object::list((0..count).map(value))
}
