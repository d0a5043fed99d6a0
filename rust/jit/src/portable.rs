//! From our form to Cranelift's, for any processor.

use crate::form::*;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, F64X2, I8X16, I32, I64, I64X2};
use cranelift_codegen::ir::{self, AbiParam, BlockArg, Endianness, InstBuilder, MemFlags, Signature};
use cranelift_codegen::isa::{CallConv, TargetIsa};

struct Translator<'a> {
    function: &'a Function,
    cursor: FuncCursor<'a>,
    convention: CallConv,
    values: Vec<Option<ir::Value>>,
}

pub fn entry_signature(isa: &dyn TargetIsa) -> Signature {
    let call_conv = if cfg!(target_arch = "x86_64") { CallConv::SystemV } else { isa.default_call_conv() };
    Signature { params: vec![AbiParam::new(I64)], returns: vec![AbiParam::new(I64)], call_conv }
}

fn type_of(ty: Type) -> ir::Type {
    match ty {
        Type::Long => I64,
        Type::Float => F32,
        Type::Double => F64,
        Type::Longs | Type::Mask => I64X2,
        Type::Doubles => F64X2,
    }
}

fn block_of(block: Block) -> ir::Block {
    ir::Block::from_u32(block.0)
}

pub fn translate(function: &Function, isa: &dyn TargetIsa) -> ir::Function {
    let mut made = ir::Function::with_name_signature(Default::default(), entry_signature(isa));
    let (mut values, convention) = (vec![None; function.values.len()], made.signature.call_conv);
    for data in &function.blocks {
        let block = made.dfg.make_block();
        for &parameter in &data.parameters {
            values[parameter.0 as usize] = Some(made.dfg.append_block_param(block, type_of(function[parameter].ty)));
        }
    }
    let mut translator = Translator { function, cursor: FuncCursor::new(&mut made), convention, values };
    function.order.iter().for_each(|&block| translator.block(block));
    made
}

impl Translator<'_> {
    fn block(&mut self, block: Block) {
        let function = self.function;
        self.cursor.func.layout.append_block(block_of(block));
        if function[block].is_cold {
            self.cursor.func.layout.set_cold(block_of(block));
        }
        self.cursor.goto_bottom(block_of(block));
        for instruction in &function[block].instructions {
            let made = self.instruction(instruction);
            instruction.result.into_iter().for_each(|result| self.values[result.0 as usize] = made);
        }
        match *function.end(block) {
            End::Jump(to, ref arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|&it| BlockArg::Value(self.value(it))).collect();
                self.cursor.ins().jump(block_of(to), &arguments)
            }
            End::Branch(condition, operands, [yes, no]) => {
                let [a, b] = operands.map(|it| self.value(it));
                let holds = self.compare(condition, a, b);
                self.cursor.ins().brif(holds, block_of(yes), &[], block_of(no), &[])
            }
            End::Return(result) => {
                let result = self.value(result);
                self.cursor.ins().return_(&[result])
            }
        };
    }

    /// A constant is made anew for each use, so that it holds no register in between.
    fn value(&mut self, value: Value) -> ir::Value {
        match self.function[value] {
            ValueData { constant: None, .. } => self.values[value.0 as usize].expect("it is made before it is used"),
            ValueData { ty: Type::Long, constant: Some(bits) } => self.cursor.ins().iconst(I64, bits as i64),
            ValueData { ty: Type::Float, constant: Some(bits) } => {
                self.cursor.ins().f32const(Ieee32::with_bits(bits as u32))
            }
            ValueData { ty: Type::Double, constant: Some(bits) } => self.cursor.ins().f64const(Ieee64::with_bits(bits)),
            ValueData { ty, constant: Some(bits) } => self.pair(type_of(ty), [bits; 2]),
        }
    }

    fn pair(&mut self, ty: ir::Type, lanes: [u64; 2]) -> ir::Value {
        let constant = self.cursor.func.dfg.constants.insert(lanes.map(u64::to_le_bytes).concat().into());
        self.cursor.ins().vconst(ty, constant)
    }

    fn ty(&self, value: ir::Value) -> ir::Type {
        self.cursor.func.dfg.value_type(value)
    }

    fn cast(&mut self, ty: ir::Type, value: ir::Value) -> ir::Value {
        let order = MemFlags::new().with_endianness(Endianness::Little);
        if self.ty(value) == ty { value } else { self.cursor.ins().bitcast(ty, order, value) }
    }

    fn compare(&mut self, condition: Condition, a: ir::Value, b: ir::Value) -> ir::Value {
        let (whole, float) = match condition {
            Condition::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Condition::LessEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Condition::Equal => (IntCC::Equal, FloatCC::Equal),
            Condition::Unordered => (IntCC::NotEqual, FloatCC::Unordered),
        };
        let is_whole = self.ty(a).lane_type().is_int();
        if is_whole { self.cursor.ins().icmp(whole, a, b) } else { self.cursor.ins().fcmp(float, a, b) }
    }

    fn select(&mut self, truth: ir::Value, yes: ir::Value, no: ir::Value) -> ir::Value {
        if !self.ty(truth).is_vector() {
            return self.cursor.ins().select(truth, yes, no);
        }
        let mask = self.cast(self.ty(yes), truth);
        self.cursor.ins().bitselect(mask, yes, no)
    }

    fn instruction(&mut self, Instruction { op, operands, result }: &Instruction) -> Option<ir::Value> {
        let ty = result.map(|result| type_of(self.function[result].ty));
        let last_constant = operands.last().and_then(|&last| self.function[last].constant);
        let operands: Vec<_> = operands.iter().map(|&it| self.value(it)).collect();
        match (*op, &operands[..]) {
            (Op::Call, _) => self.call(&operands, ty),
            (Op::Prefetch(_), _) => None,
            (Op::Store(access), &[base, index, value]) => {
                self.store(access, base, index, value);
                None
            }
            (op, _) => Some(self.operation(op, ty.expect("it has a result"), &operands, last_constant)),
        }
    }

    fn operation(&mut self, op: Op, ty: ir::Type, operands: &[ir::Value], last_constant: Option<u64>) -> ir::Value {
        match (op, operands) {
            (Op::Places, []) => self.pair(ty, [0, 1]),
            (Op::Min | Op::Max, &[a, b]) => {
                let [low, high] = if op == Op::Min { [b, a] } else { [a, b] };
                let is_beyond = self.compare(Condition::Less, low, high);
                self.select(is_beyond, b, a)
            }
            (Op::Select(condition), &[a, b, yes, no]) => {
                let holds = self.compare(condition, a, b);
                self.select(holds, yes, no)
            }
            (Op::Blend, &[mask, yes, no]) => self.select(mask, yes, no),
            (Op::Compare(condition), &[a, b]) => {
                let holds = self.compare(condition, a, b);
                if ty.is_vector() { holds } else { self.cursor.ins().uextend(I64, holds) }
            }
            (Op::MulInts, &[a, b]) => {
                let [a, b] = [a, b].map(|it| self.as_int(it));
                self.cursor.ins().imul(a, b)
            }
            (Op::AsInt, &[a]) => self.as_int(a),
            (Op::ShiftLeft | Op::ShiftRight, &[a, _]) if ty.is_vector() => {
                let (by, ins) = (last_constant.expect("the builder sees to it") as i64, self.cursor.ins());
                if op == Op::ShiftLeft { ins.ishl_imm(a, by) } else { ins.ushr_imm(a, by) }
            }
            (Op::Reinterpret, &[a]) => self.reinterpret(ty, a),
            (Op::Bits, &[mask]) => {
                let bits = self.cursor.ins().vhigh_bits(I32, mask);
                self.cursor.ins().uextend(I64, bits)
            }
            (Op::Load(access), &[base, index]) => self.load(ty, access, base, index),
            (Op::LoadSplat(access), &[base, index]) => {
                let number = self.load(ty.lane_type(), access, base, index);
                self.cursor.ins().splat(ty, number)
            }
            (Op::Gather(access), &[base, indices]) => {
                let [first, second] = [0, 1].map(|lane| {
                    let index = self.cursor.ins().extractlane(indices, lane);
                    self.load(ty.lane_type(), access, base, index)
                });
                let vector = self.cursor.ins().scalar_to_vector(ty, first);
                self.cursor.ins().insertlane(vector, second, 1)
            }
            _ => self.counterpart(op, ty, operands),
        }
    }

    /// An operation that is one instruction of Cranelift's.
    fn counterpart(&mut self, op: Op, ty: ir::Type, operands: &[ir::Value]) -> ir::Value {
        let (from, is_whole) = (self.ty(operands[0]), ty.lane_type().is_int());
        let ins = self.cursor.ins();
        match (op, operands) {
            (Op::Add, &[a, b]) if is_whole => ins.iadd(a, b),
            (Op::Sub, &[a, b]) if is_whole => ins.isub(a, b),
            (Op::Mul, &[a, b]) if is_whole => ins.imul(a, b),
            (Op::Div, &[a, b]) if is_whole => ins.sdiv(a, b),
            (Op::Add, &[a, b]) => ins.fadd(a, b),
            (Op::Sub, &[a, b]) => ins.fsub(a, b),
            (Op::Mul, &[a, b]) => ins.fmul(a, b),
            (Op::Div, &[a, b]) => ins.fdiv(a, b),
            (Op::Fma, &[a, b, c]) => ins.fma(a, b, c),
            (Op::Sqrt, &[a]) => ins.sqrt(a),
            (Op::Round(Rounding::Nearest), &[a]) => ins.nearest(a),
            (Op::Round(Rounding::Down), &[a]) => ins.floor(a),
            (Op::Round(Rounding::Up), &[a]) => ins.ceil(a),
            (Op::Round(Rounding::TowardsZero), &[a]) => ins.trunc(a),
            (Op::And, &[a, b]) => ins.band(a, b),
            (Op::Or, &[a, b]) => ins.bor(a, b),
            (Op::Xor, &[a, b]) => ins.bxor(a, b),
            (Op::AndNot, &[a, b]) => ins.band_not(b, a),
            (Op::ShiftLeft, &[a, by]) => ins.ishl(a, by),
            (Op::ShiftRight, &[a, by]) => ins.ushr(a, by),
            (Op::ShiftSigned, &[a, by]) => ins.sshr(a, by),
            (Op::Convert, &[a]) if is_whole => ins.fcvt_to_sint_sat(ty, a),
            (Op::Convert, &[a]) if from.is_int() => ins.fcvt_from_sint(ty, a),
            (Op::Convert, &[a]) if ty == F64 => ins.fpromote(ty, a),
            (Op::Convert, &[a]) => ins.fdemote(ty, a),
            (Op::Splat, &[a]) => ins.splat(ty, a),
            (Op::Lane(lane), &[a]) => ins.extractlane(a, lane),
            (Op::Argument(offset), &[frame]) => ins.load(ty, MemFlags::trusted(), frame, offset),
            _ => unreachable!("the builder makes no {op:?} for two lanes"),
        }
    }

    fn as_int(&mut self, value: ir::Value) -> ir::Value {
        if self.ty(value).is_vector() {
            let high = self.cursor.ins().ishl_imm(value, 32);
            return self.cursor.ins().sshr_imm(high, 32);
        }
        let low = self.cursor.ins().ireduce(I32, value);
        self.cursor.ins().sextend(I64, low)
    }

    fn reinterpret(&mut self, ty: ir::Type, value: ir::Value) -> ir::Value {
        if self.ty(value) != F32 {
            return self.cast(ty, value);
        }
        let bits = self.cast(I32, value);
        self.cursor.ins().uextend(I64, bits)
    }

    fn address(&mut self, access: Access, base: ir::Value, index: ir::Value) -> ir::Value {
        let bytes = self.cursor.ins().ishl_imm(index, i64::from(access.scale.ilog2()));
        self.cursor.ins().iadd(base, bytes)
    }

    fn load(&mut self, ty: ir::Type, access: Access, base: ir::Value, index: ir::Value) -> ir::Value {
        let (address, flags) = (self.address(access, base, index), MemFlags::new().with_notrap());
        match access.stored {
            Stored::Int if ty.is_vector() => self.cursor.ins().sload32x2(flags, address, access.offset),
            Stored::Int => self.cursor.ins().sload32(flags, address, access.offset),
            _ => self.cursor.ins().load(ty, flags, address, access.offset),
        }
    }

    fn store(&mut self, access: Access, base: ir::Value, index: ir::Value, value: ir::Value) {
        let (address, flags) = (self.address(access, base, index), MemFlags::new().with_notrap());
        match access.stored {
            Stored::Int if self.ty(value).is_vector() => {
                let low_halves = [0, 1, 2, 3, 8, 9, 10, 11].repeat(2);
                let (bytes, order) = (self.cast(I8X16, value), self.cursor.func.dfg.immediates.push(low_halves.into()));
                let packed = self.cursor.ins().shuffle(bytes, bytes, order);
                let packed = self.cast(I64X2, packed);
                let both = self.cursor.ins().extractlane(packed, 0);
                self.cursor.ins().store(flags, both, address, access.offset)
            }
            Stored::Int => self.cursor.ins().istore32(flags, value, address, access.offset),
            Stored::Short => self.cursor.ins().istore16(flags, value, address, access.offset),
            Stored::AsItIs => self.cursor.ins().store(flags, value, address, access.offset),
        };
    }

    fn call(&mut self, operands: &[ir::Value], result: Option<ir::Type>) -> Option<ir::Value> {
        let params = operands[1..].iter().map(|&it| AbiParam::new(self.ty(it))).collect();
        let returns = result.into_iter().map(AbiParam::new).collect();
        let signature = self.cursor.func.import_signature(Signature { params, returns, call_conv: self.convention });
        let call = self.cursor.ins().call_indirect(signature, operands[0], &operands[1..]);
        self.cursor.func.dfg.inst_results(call).first().copied()
    }
}
