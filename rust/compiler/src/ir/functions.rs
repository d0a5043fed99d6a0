//! Building functions, and calls of them.

use super::builder::Callee;
use super::*;
use rustc_hash::FxHashMap;

/// A function whose body is the builder's open block. What was open before is out of sight until it is closed.
pub struct OpenFunction {
    pub parameters: Vec<ValueId>,
    suspended: Vec<Block>,
    gets: FxHashMap<[ValueId; 2], ValueId>,
    checks: FxHashMap<(ValueId, SiteId), Scope>,
}

impl Builder {
    pub fn open_function(&self) -> OpenFunction {
        let suspended = (1..self.depth()).map(|_| self.leave()).collect();
        self.enter();
        OpenFunction { parameters: Vec::new(), suspended, gets: self.gets.take(), checks: self.checks.take() }
    }

    /// A new parameter, always within `range`.
    pub fn take(&self, open: &mut OpenFunction, ty: Type, range: Range) -> ValueId {
        let parameter = self.result(ty, range);
        open.parameters.push(parameter);
        parameter
    }

    /// Gives its name. The function stands in the outermost block, before the operation that is being made there.
    pub fn close_function(&self, mut open: OpenFunction, results: Vec<ValueId>) -> ValueId {
        let (body, parameters) = (self.leave(), std::mem::take(&mut open.parameters));
        let name = self.result(Type::Scalar(Scalar::Int), Range::of(Scalar::Int));
        let callee = Callee {
            results: results.iter().map(|&result| (self.ty(result), self.range(result))).collect(),
            has_effect: body.ops.iter().any(Op::has_effect),
        };
        self.push(Op::Function(Function { name, parameters, body, results }));
        self.callees.borrow_mut().insert(name, callee);
        self.go_on_after(open);
        name
    }

    pub fn abandon_function(&self, open: OpenFunction) {
        self.leave();
        self.go_on_after(open);
    }

    fn go_on_after(&self, open: OpenFunction) {
        self.gets.replace(open.gets);
        self.checks.replace(open.checks);
        open.suspended.into_iter().rev().for_each(|block| self.resume(block));
    }

    pub fn call(&self, function: ValueId, arguments: Vec<ValueId>) -> Vec<ValueId> {
        let Callee { results, has_effect, .. } = self.callees.borrow()[&function].clone();
        let results: Vec<_> = results.into_iter().map(|(ty, range)| self.result(ty, range)).collect();
        self.loops.set(self.loops.get() + 1);
        self.push(Op::Call(Call { function, arguments, results: results.clone(), has_effect }));
        results
    }
}

impl Program {
    /// Its functions, by name.
    pub fn functions(&self) -> FxHashMap<ValueId, &Function> {
        self.body
            .ops
            .iter()
            .filter_map(|op| if let Op::Function(it) = op { Some((it.name, it)) } else { None })
            .collect()
    }
}

impl Values {
    /// Whether it can be worked out anywhere, since no operation has a part in it.
    pub fn is_free_of_ops(&self, value: ValueId) -> bool {
        let mut is_free = true;
        self.reach(value, &mut Default::default(), |part| is_free &= !self.is_pinned(part));
        is_free
    }
}
