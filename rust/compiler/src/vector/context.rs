//! Making vectors.

use crate::arena::delegate;
use crate::host::{Kind, Query};
use crate::ir::{Const, Operand, Scalar, ValueId};
use crate::sites::Sites;
use crate::syntax::{Literal, Name};
use crate::value::{Attributes, Value, Vector};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

pub struct Vectors<'a> {
    pub sites: Sites<'a>,
    pub memos: Memos,
}

/// What is remembered of the IR that has been made.
#[derive(Default)]
pub struct Memos {
    /// The positions that a mask picks from a length, so that equal selections are known to be equally long.
    pub(super) selections: RefCell<FxHashMap<[ValueId; 3], [ValueId; 2]>>,
    /// The extents of the arrays that a function was passed, whose products need no check.
    pub(super) fitting: RefCell<FxHashSet<Vec<ValueId>>>,
    /// Arrays that a unary minus made, which as indices most likely leave elements out.
    pub negated: RefCell<FxHashSet<ValueId>>,
    /// The means that have been made, by the data, length and type of their vectors.
    pub means: RefCell<FxHashMap<([ValueId; 3], Use), ValueId>>,
}

delegate!(Vectors.sites: Sites);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Use {
    Result,
    Centre,
}

impl<'a> Vectors<'a> {
    pub fn new(sites: Sites<'a>) -> Vectors<'a> {
        Vectors { sites, memos: Memos::default() }
    }
}

impl Vectors<'_> {
    pub fn vector(&self, kind: Kind, len: ValueId, data: ValueId) -> Vector {
        Vector {
            kind,
            tag: self.ir.of(kind.code()),
            len,
            data,
            pool: vec![],
            attributes: Attributes::default(),
            origin: None,
        }
    }

    pub fn short_vector(&self, kind: Kind, elements: Vec<ValueId>) -> Vector {
        self.vector(kind, self.ir.of(elements.len() as i32), self.ir.pack(kind.scalar(), elements))
    }

    pub fn scalar(&self, kind: Kind, element: ValueId) -> Value {
        self.short_vector(kind, vec![element]).into()
    }

    /// A vector of this one element, in the type of `model`.
    pub fn single(&self, model: &Vector, element: ValueId) -> Value {
        model.with_data(self.ir.of(1), self.ir.pack(model.kind.scalar(), vec![element])).into()
    }

    pub fn integers(&self, elements: Vec<ValueId>) -> Value {
        self.short_vector(Kind::Integer, elements).into()
    }

    pub fn boolean(&self, holds: impl Operand) -> Value {
        self.scalar(Kind::Logical, self.ir.convert(Scalar::Int, self.ir.of(holds)))
    }

    pub fn strings(&self, strings: impl IntoIterator<Item = impl Into<Name>>) -> Value {
        self.literal(&Literal::Character(strings.into_iter().map(|string| Some(string.into())).collect()))
    }

    pub fn literal(&self, literal: &Literal) -> Value {
        if *literal == Literal::Null { Value::Null } else { self.literal_vector(literal).into() }
    }

    pub fn literal_vector(&self, literal: &Literal) -> Vector {
        let ints = |values: &[i32]| values.iter().map(|&value| Const::Int(value)).collect();
        let (kind, constants): (_, Vec<_>) = match literal {
            Literal::Null => (Kind::Logical, vec![]),
            Literal::Logical(values) => (Kind::Logical, ints(values)),
            Literal::Integer(values) => (Kind::Integer, ints(values)),
            Literal::Double(bits) => (Kind::Double, bits.iter().map(|&bits| Const::Double(bits)).collect()),
            Literal::Character(strings) => {
                (Kind::Character, strings.iter().map(|it| Const::Int(self.intern(it))).collect())
            }
        };
        let origin = self.object(Query::Literal(literal.clone()));
        let pool = if kind == Kind::Character { vec![origin] } else { vec![] };
        let vector = self.short_vector(kind, constants.into_iter().map(|it| self.ir.constant(it)).collect());
        Vector { pool, origin: Some(origin), ..vector }
    }

    /// Gives a vector an R type that may be below the one that it is stored as.
    pub fn tagged(&self, vector: Vector, tag: ValueId) -> Vector {
        let highest = self.ir.range(tag).high;
        let kind = [Kind::Logical, Kind::Integer]
            .into_iter()
            .find(|kind| highest <= kind.code().into())
            .unwrap_or(vector.kind);
        let kind = kind.min(vector.kind);
        Vector { kind, tag, data: self.stored_as(&vector, kind), ..vector }
    }
}
