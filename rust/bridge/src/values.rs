//! Makes a list of the items' values, from encoded results or from regular ones.

use crate::r::{MatrixVector, Object, Type, narrow};
use compiler::launch::encoding;
use compiler::syntax::{NA_INTEGER, Name};
use runtime::{Codes, Heap, Stopped, give_back_pages};

/// What the numbers in an encoded value refer to.
pub struct Decoder<'a> {
    pub strings: &'a [Name],
    pub objects: Vec<Object>,
}

impl Decoder<'_> {
    /// An item that was stopped gets `NULL`. Each heap is freed once it is read, which makes room for the values.
    pub fn items(&self, heaps: Vec<Heap>, stopped: &[Stopped], starts: &[i32]) -> Object {
        let (mut heaps, mut stopped, mut words) = (heaps.into_iter().peekable(), stopped.iter().peekable(), Vec::new());
        Object::list(starts.iter().enumerate().map(|(item, &start)| {
            if let Some(heap) = heaps.next_if(|heap| heap.first_item == item as u64) {
                words = heap.values;
            }
            match stopped.next_if(|stopped| stopped.item == item as u64) {
                Some(_) => Object::null(),
                None => self.value(&mut &words[start as usize..]),
            }
        }))
    }

    fn value(&self, words: &mut &[f64]) -> Object {
        let code = take_one(words) as i32;
        if code == encoding::NULL {
            return Object::null();
        }
        if code == encoding::SHARED {
            return self.objects[take_one(words) as usize].clone();
        }
        let length = take_one(words) as usize;
        let mut value = match code {
            encoding::LOGICAL => vector(Type::LGLSXP, take(words, length)),
            encoding::INTEGER => vector(Type::INTSXP, take(words, length)),
            encoding::DOUBLE => vector(Type::REALSXP, take(words, length)),
            encoding::CHARACTER => Object::from_strings(take(words, length).iter().map(|&id| self.string(id))),
            encoding::LIST => Object::list((0..length).map(|_| self.value(words))),
            _ => panic!("{code} begins no encoded value"),
        };
        for _ in 0..take_one(words) as usize {
            let name = self.string(take_one(words)).expect("an attribute has a name");
            value.set_attribute(&Object::symbol(name), &self.value(words));
        }
        value
    }

    fn string(&self, id: f64) -> Option<&Name> {
        Some(narrow(id)).filter(|&id| id != NA_INTEGER).map(|id| &self.strings[id as usize])
    }
}

fn take<'a>(words: &mut &'a [f64], count: usize) -> &'a [f64] {
    words.split_off(..count).expect("an encoded value lies within its heap")
}

fn take_one(words: &mut &[f64]) -> f64 {
    take(words, 1)[0]
}

fn vector(kind: Type, values: &[f64]) -> Object {
    match kind {
        Type::REALSXP => Object::from_doubles(values.iter().copied()),
        _ => Object::from_integers(kind, values.iter().copied().map(narrow)),
    }
}

/// The first `count` items of a regular result. `kinds` may be `NULL`; `attributes` is a named list.
///
/// `values` must be the caller's alone if it is large, as its memory then makes room for the list.
pub fn split(values: &mut Object, width: usize, kinds: &Object, attributes: &Object, count: usize) -> Object {
    const LEAST_FREED_BYTES: usize = 64 << 20;
    let names = attributes.attribute("names");
    let symbols = names.strings().flatten().map(|name| Object::symbol(&name));
    let attributes: Vec<_> = symbols.zip(attributes.elements()).collect();
    let (stored, kinds) = (values.type_of(), (!kinds.is_null()).then(|| kinds.bytes()));
    let item_bytes = width * if stored == Type::REALSXP { size_of::<f64>() } else { size_of::<i32>() };
    let mut freed = 0;
    Object::list((0..count).map(|item| {
        if (item - freed) * item_bytes >= LEAST_FREED_BYTES && MatrixVector::within(values).is_none() {
            give_back_pages(&mut values.as_output().into_bytes()[freed * item_bytes..item * item_bytes]);
            freed = item;
        }
        let kind = match kinds.map(|packed| Codes::get(packed, item)) {
            Some(encoding::LOGICAL) => Type::LGLSXP,
            Some(encoding::INTEGER) => Type::INTSXP,
            _ => stored,
        };
        let own = item * width..(item + 1) * width;
        let mut value = match stored {
            // A look at the first item leaves a kept result on its device.
            _ if count == 1 => vector(kind, &own.map(|index| values.number(index)).collect::<Vec<_>>()),
            Type::REALSXP => vector(kind, &values.doubles()[own]),
            _ => Object::from_integers(kind, values.integers()[own].iter().copied()),
        };
        attributes.iter().for_each(|(symbol, attribute)| value.set_attribute(symbol, attribute));
        value
    }))
}
