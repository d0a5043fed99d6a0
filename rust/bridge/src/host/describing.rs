//! What the compiler is told of an object.

use super::RHost;
use crate::functions::Author;
use crate::matrix;
use crate::r::{MatrixVector, Object, Type};
use compiler::host::{Description, Form, Handle, Kind, Outline};
use compiler::syntax::Name;

impl RHost {
    /// A function that `Vectorize()` or `ecdf()` made is replaced by a plain closure that does the same.
    fn describe_function(&mut self, function: &mut Object, alias: Option<&str>) -> Description {
        if let Author::Known(name) = self.session.author(function, alias) {
            return Description::Known { name };
        }
        let package = &self.session.package;
        if function.type_of() != Type::CLOSXP {
            return other(function);
        } else if package.is_made_by_r(function) {
            *function = package.helper("plain_closure", &[function]);
        }
        match self.session.functions.code(&self.session.package, function) {
            Ok(code) => Description::Closure { fingerprint: code.fingerprint, outline: outline(function) },
            Err(excess) => {
                self.excess = Some(excess.into());
                other(function)
            }
        }
    }

    /// Of the object that is to get the next handle. `alias` is the name under which it was found.
    pub(super) fn describe(&mut self, object: &mut Object, alias: Option<&str>) -> Description {
        let kind = match object.type_of() {
            _ if object.is_s4() => return other(object),
            _ if object.is_function() => return self.describe_function(object, alias),
            Type::NILSXP => return Description::Null,
            Type::VECSXP => return Description::List { outline: outline(object) },
            Type::LGLSXP => Kind::Logical,
            Type::INTSXP => Kind::Integer,
            Type::REALSXP => Kind::Double,
            Type::STRSXP => Kind::Character,
            _ => return other(object),
        };
        let mut outline = outline(object);
        if matches!(&outline.class[..], [only] if &**only == matrix::CLASS) {
            outline.class.clear();
            outline.attributes.retain(|name| &**name != "class");
            if let Some(matrix) = MatrixVector::within(object) {
                self.residents.push((Handle(self.objects.len() as u32), matrix));
                return Description::Atomic { kind, form: Form::Resident, outline };
            }
            *object = self.session.package.helper("host_values", &[object]);
        }
        let is_compact = self.session.package.sequences.iter().any(|sample| object.is_compact_like(sample));
        let form = match is_compact && object.len() >= 2 {
            true => Form::Sequence { rises: object.number(1) > object.number(0) },
            false => Form::Stored,
        };
        Description::Atomic { kind, form, outline }
    }
}

fn class(object: &Object) -> Vec<Name> {
    object.attribute("class").strings().map(Option::unwrap_or_default).collect()
}

fn outline(object: &Object) -> Outline {
    let attributes = object.attribute_names();
    if attributes.is_empty() {
        return Outline::default();
    }
    let dim = object.attribute("dim");
    let has_labelled_dim = !dim.attribute_names().is_empty();
    Outline { attributes, rank: dim.len() as u32, has_labelled_dim, class: class(object) }
}

fn other(object: &Object) -> Description {
    Description::Other { type_name: object.type_name(), outline: outline(object) }
}
