//! The sizes and numbers of the host's objects, as parameters or, where that pays, as constants.

use super::context::Setup;
use crate::host::{Kind, Query};
use crate::ir::formula::Formula;
use crate::ir::{Const, Def, MAX_LENGTH, Prim, Range, SMALL, Scalar, ValueId};
use crate::parameter::{ObjectId, Parameter};
use crate::syntax::NA_INTEGER;

/// Extents up to this are compiled in.
const SPECIALISED_EXTENT: i64 = 128;

pub fn is_small_size(size: Const) -> bool {
    size.as_whole().is_some_and(|size| size <= SPECIALISED_EXTENT)
}

impl Setup<'_> {
    /// A size, as a constant if it is 0 or 1, which change what R does, or if it is small and not the number of items.
    pub fn size(&self, object: ObjectId, parameter: Parameter) -> ValueId {
        let ir = self.ir;
        let any = ir.parameter(parameter, Scalar::Int, Range::new(0, i32::MAX.into()));
        let size = self.sample(any).as_whole().expect("sizes are whole");
        let is_items = size as u64 == self.questions.borrow().host.items();
        if self.is_closed(object) {
            return ir.of(size as i32);
        } else if size < 2 || (size <= SPECIALISED_EXTENT && !is_items && !self.options.any_sizes) {
            self.decide(ir.eq(any, size as i32));
            return ir.of(size as i32);
        }
        self.decide(ir.le(2, any));
        // A longer one is refused at launch, if the kernel needs it.
        ir.parameter(parameter, Scalar::Int, Range::new(2, MAX_LENGTH.into()))
    }

    /// The length and the extents.
    pub fn sizes_of(&self, object: ObjectId, rank: u32) -> (ValueId, Vec<ValueId>) {
        let dim: Vec<_> = (0..rank).map(|axis| self.size(object, Parameter::Extent(object, axis))).collect();
        let whole = self.ir.parameter(Parameter::Length(object), Scalar::Int, Range::new(0, i32::MAX.into()));
        let len = match dim.iter().copied().reduce(|a, b| self.ir.area(a, b)) {
            Some(area) if self.is_closed(object) || self.decide(self.ir.le(whole, MAX_LENGTH)) => area,
            _ => self.size(object, Parameter::Length(object)),
        };
        (len, dim)
    }

    pub fn number(&self, object: ObjectId, index: u32, kind: Kind) -> ValueId {
        let number = |range| self.ir.parameter(Parameter::Number(object, index), kind.scalar(), range);
        let any = number(Range::of(kind.scalar()));
        match kind {
            _ if self.is_closed(object) => self.ir.constant(self.sample(any)),
            Kind::Double => any,
            _ if self.decide(self.ir.eq(any, NA_INTEGER)) => self.ir.of(NA_INTEGER),
            Kind::Logical => number(Range::new(0, 1)),
            _ => number(Range::INTEGER),
        }
    }

    /// The length of one of the host's lists, which the plan is then specialised on.
    pub fn fixed_length(&self, object: ObjectId) -> usize {
        let len = self.ir.parameter(Parameter::Length(object), Scalar::Int, Range::new(0, i32::MAX.into()));
        let fixed = self.sample(len);
        if !self.is_closed(object) {
            self.decide(self.ir.eq(len, self.ir.constant(fixed)));
        }
        fixed.as_whole().expect("sizes are whole") as usize
    }

    /// A shared size as a constant, which the plan is then specialised on, where it decides structure.
    pub fn constant_if_small(&self, size: ValueId) -> ValueId {
        if self.ir.as_const(size).is_some() || !self.ir.is_uniform(size) {
            return size;
        }
        let now = self.ir.constant(self.sample(size));
        if self.ir.as_small(now).is_some() && self.decide(self.ir.eq(size, now)) { now } else { size }
    }

    /// A small whole number that is written in the user's code as a constant, which the plan is then specialised on. It is
    /// for arithmetic on whole numbers, which mostly makes places and sizes.
    pub fn as_written(&self, value: ValueId) -> ValueId {
        let Def::Parameter(Parameter::Number(object, _)) = self.ir.def(value) else { return value };
        let (now, is_written) = (self.sample(value), matches!(self.query_of(object), Query::Syntax { .. }));
        let number = now.as_double().or(now.as_whole().map(|whole| whole as f64));
        let is_small = number.is_some_and(|it| it.fract() == 0.0 && it.abs() <= SMALL as f64);
        if is_written && is_small && self.decide(self.ir.eq(value, self.ir.constant(now))) {
            self.ir.constant(now)
        } else {
            value
        }
    }

    pub fn origin_of_size(&self, size: ValueId) -> Option<ObjectId> {
        let extent = |object, axis| self.call_on(".extent", [object, self.integer_object(axis)]);
        match self.ir.def(size) {
            _ if !self.ir.is_uniform(size) || self.ir.scalar(size) != Scalar::Int => None,
            Def::Const(Const::Int(size)) => Some(self.integer_object(size)),
            Def::Parameter(Parameter::Length(object)) => Some(extent(object, 0)),
            Def::Parameter(Parameter::Extent(object, axis)) => Some(extent(object, axis as i32 + 1)),
            Def::Prim(prim @ (Prim::Add | Prim::Sub | Prim::Mul | Prim::Area), operands) => {
                let operands = operands.into_iter().map(|operand| Some((None, self.origin_of_size(operand)?)));
                Some(self.call_object(prim.operator()?, operands.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    pub fn describe_uniform(&self, value: ValueId) -> String {
        let formula = Formula::new(&self.ir.values(), value);
        formula.describe(&|parameter| {
            crate::rules::wording::parameter_name(parameter, &|object| Some(self.query_of(object)))
        })
    }
}
