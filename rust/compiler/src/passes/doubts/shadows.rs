//! Copies a program so that some values have a shadow: a second value that goes wherever they go, through arrays,
//! branches and loops. A `Domain` says what a shadow means. Those that no check reads are pruned afterwards.

use super::flow::{Flow, Origin};
use crate::arena::Table;
use crate::ir::rewrite::{Copier, Refold, Rewrite, rewrite};
use crate::ir::*;
use crate::passes::{bulk, sequence};
use rustc_hash::FxHashMap;

pub type Gathers = Vec<(Gather, Vec<ValueId>)>;

/// A value of the new program. No shadow is the same as one of 0.
#[derive(Clone, Copy)]
pub struct Shadowed {
    pub value: ValueId,
    pub shadow: Option<ValueId>,
}

pub trait Domain {
    /// The type of a shadow.
    const SCALAR: Scalar;

    fn flow(&self) -> &Flow;

    /// Whether a value of the old program may have a shadow.
    fn follows(&self, old: ValueId) -> bool;

    /// What becomes of a scalar operation. `shadowed` gives the copy of any value that it is made from.
    fn prim(&self, ir: &Builder, old: ValueId, prim: Prim, shadowed: &dyn Fn(ValueId) -> Shadowed) -> Shadowed;

    /// What a loop gathers for the shadow of a reduction, and that shadow, from the reduction's result and theirs.
    fn gathers(&self, ir: &Builder, gather: Gather, index: ValueId, operands: &[Shadowed]) -> Gathers;
    fn reduced(&self, ir: &Builder, gather: Gather, count: ValueId, result: ValueId, of: &[Vec<ValueId>]) -> ValueId;

    /// The shadow of a value that an earlier turn of a loop made.
    fn fed_back(&self, _: &Builder, _value: ValueId, shadow: ValueId) -> ValueId {
        shadow
    }

    /// The values whose shadows a check may read, or `None` for any.
    fn checked(&self) -> Option<Vec<ValueId>> {
        None
    }

    /// The values from whose shadows this one's is made.
    fn shadow_sources(&self, old: ValueId) -> Vec<ValueId> {
        self.flow()[old].sources()
    }

    /// A scalar leaves the item, or steers it.
    fn escape(&self, _: &Builder, _: Shadowed) {}

    /// Whether an array of the old program is never fit to be handed to a step.
    fn is_unfit(&self, _old: ValueId) -> bool {
        false
    }

    /// An element is handed to the step at this site.
    fn hand_over(&self, ir: &Builder, element: Shadowed, _: SiteId) {
        self.escape(ir, element)
    }
}

struct Caster<'a, D> {
    domain: &'a D,
    /// The arrays that need a shadow, if only one of zeros, since they become arrays that are followed.
    is_shadowed: Vec<bool>,
    made: Table<ValueId, Shadowed>,
    /// How many loops around the present operation carry a shadowed array.
    recurrences: usize,
    functions: FxHashMap<ValueId, &'a Function>,
}

/// Whether an output has a rule for its shadow, short of carrying it through the loop.
fn has_rule(gather: Gather) -> bool {
    gather.operator().is_none() || matches!(gather, Gather::Add | Gather::Min | Gather::Max)
}

/// The program with loops in the place of the operations that have no rule for a shadow which a check may read, if there
/// are any. The others stay, and get none.
pub fn spelled_out<D: Domain>(program: &Program, domain: &D) -> Option<Program> {
    let mut is_read = shadowed(program, domain);
    if let Some(mut pending) = domain.checked() {
        let mut is_unread = std::mem::replace(&mut is_read, vec![false; program.values.0.len()]);
        while let Some(value) = pending.pop() {
            if std::mem::take(&mut is_unread[value.index()]) {
                is_read[value.index()] = true;
                pending.extend(domain.shadow_sources(value));
            }
        }
    }
    let any_read = |results: &[ValueId]| results.iter().any(|result| is_read[result.index()]);
    let needs_carrying = |output: &Output| !has_rule(output.gather) && any_read(&output.results);
    bulk::expand(program, false, |it| any_read(&it.results))
        .or_else(|| sequence::carry(program, |_, output| needs_carrying(output)))
}

fn shadowed<D: Domain>(program: &Program, domain: &D) -> Vec<bool> {
    // What a loop carries has one shadow, within the loop and after it.
    let (values, mut twins) = (&program.values, FxHashMap::default());
    program.body.walk(&mut |op| {
        if let Op::Loop(it) = op {
            twins.extend(it.carried.iter().flat_map(|it| [(it.current, it.result), (it.result, it.current)]));
        }
    });
    let mut is_shadowed: Vec<_> = (0..values.0.len()).map(|at| domain.follows(ValueId::new(at))).collect();
    let is_array = |value: &ValueId| values[*value].ty.is_array();
    let mut pending: Vec<_> = (0..values.0.len()).filter(|&at| is_shadowed[at]).map(ValueId::new).collect();
    while let Some(array) = pending.pop() {
        pending.extend(twins.get(&array).filter(|twin| !std::mem::replace(&mut is_shadowed[twin.index()], true)));
        let origin = &domain.flow()[array];
        if let (Def::Variable, Origin::Copies(_)) | (_, Origin::Passed(_) | Origin::Returned(_)) =
            (&values[array].def, origin)
        {
            let arrays = origin.sources().into_iter().filter(is_array);
            pending.extend(arrays.filter(|source| !std::mem::replace(&mut is_shadowed[source.index()], true)));
        }
    }
    is_shadowed
}

pub fn cast<D: Domain>(program: &Program, domain: &D) -> Program {
    let is_shadowed = shadowed(program, domain);
    rewrite(
        program,
        &Builder::default(),
        &mut Caster { domain, is_shadowed, made: Table::default(), recurrences: 0, functions: program.functions() },
    )
}

impl<D: Domain> Caster<'_, D> {
    fn zero(ir: &Builder) -> ValueId {
        ir.constant(Const::whole(D::SCALAR, 0))
    }

    fn needs_shadow(&self, old: ValueId) -> bool {
        self.is_shadowed[old.index()]
    }

    fn set(&mut self, copier: &mut Copier, old: ValueId, value: ValueId, shadow: Option<ValueId>) -> Shadowed {
        copier.bind(old, value);
        let shadow = shadow.filter(|&shadow| shadow != Self::zero(copier.ir));
        *self.made.entry(old).insert_entry(Shadowed { value, shadow }).get()
    }

    fn value(&mut self, copier: &mut Copier, old: ValueId) -> Shadowed {
        if let Some(&known) = self.made.get(&old) {
            return known;
        }
        let (ir, values) = (copier.ir, copier.old);
        values.operands(old).iter().for_each(|&operand| _ = self.value(copier, operand));
        let Shadowed { value, shadow } = match &values[old].def {
            &Def::Prim(prim, _) => self.domain.prim(ir, old, prim, &|part| self.made[&part]),
            Def::Pack(elements) if self.needs_shadow(old) => {
                let shadows = elements.iter().map(|it| self.made[it].shadow.unwrap_or(Self::zero(ir))).collect();
                Shadowed { value: copier.value(old), shadow: Some(ir.pack(D::SCALAR, shadows)) }
            }
            _ => Shadowed { value: copier.value(old), shadow: None },
        };
        self.set(copier, old, value, shadow)
    }

    /// The shadow of a scalar or an array, with zeros where it has none.
    fn shadow(&mut self, copier: &mut Copier, old: ValueId) -> ValueId {
        let (ir, data) = (copier.ir, &copier.old[old]);
        self.value(copier, old).shadow.unwrap_or_else(|| match data.def {
            Def::Input { length, .. } => ir.tabulate(copier.value(length), |_| Self::zero(ir)),
            _ if data.ty.is_array() => ir.filler(Self::shadow_type(data.ty), Range::ANY),
            _ => Self::zero(ir),
        })
    }

    fn shadow_type(ty: Type) -> Type {
        match ty {
            Type::Scalar(_) => Type::Scalar(D::SCALAR),
            Type::Array { length, .. } => Type::Array { element: D::SCALAR, length },
        }
    }

    fn escape(&mut self, copier: &mut Copier, old: ValueId) -> ValueId {
        let scalar = self.value(copier, old);
        self.domain.escape(copier.ir, scalar);
        scalar.value
    }

    fn read(&self, copier: &Copier, array: ValueId, index: ValueId) -> Shadowed {
        let (ir, made) = (copier.ir, self.made[&array]);
        let is_fed_back = self.recurrences > 0 && copier.old[array].def == Def::Variable;
        let value = ir.get(made.value, index);
        let shadow = made.shadow.filter(|_| self.domain.follows(array)).map(|shadows| ir.get(shadows, index));
        Shadowed { value, shadow: shadow.map(|it| if is_fed_back { self.domain.fed_back(ir, value, it) } else { it }) }
    }

    /// The shadow of the array that an operation with no block makes, whose operands are `new`.
    fn array_shadow(&mut self, copier: &mut Copier, op: &Op, result: ValueId, new: &[ValueId]) -> ValueId {
        let ir = copier.ir;
        match *op {
            Op::Update { array, value, .. } => {
                ir.update(self.shadow(copier, array), new[1], self.shadow(copier, value))
            }
            Op::Extend { array, fill, .. } => {
                ir.extend(self.shadow(copier, array), new[1], new[2], self.shadow(copier, fill))
            }
            Op::Sort { array, goal: SortGoal::Values, .. } if self.domain.follows(array) => {
                let order = ir.sort(new[0], new[1], SortGoal::Order);
                ir.tabulate(new[1], |at| self.read(copier, array, ir.get(order, at)).shadow.unwrap_or(Self::zero(ir)))
            }
            Op::Sort { .. } => ir.tabulate(new[1], |_| Self::zero(ir)),
            Op::Step(ref it) => {
                let own = it.results.iter().find(|it| it.array == result).expect("it is one of them");
                ir.tabulate(copier.value(own.length), |_| Self::zero(ir))
            }
            Op::Contract(ref it) => {
                let (sizes @ [rows, inner, columns], product) = ([new[2], new[3], new[4]], self.made[&it.result].value);
                ir.tabulate(ir.area(rows, columns), |cell| {
                    if !self.domain.follows(it.result) {
                        return Self::zero(ir);
                    }
                    let gathered = ir.reduce(inner, |k| {
                        let [left, right] = it.places(ir, sizes, cell, k);
                        let pair = [self.read(copier, it.left.array, left), self.read(copier, it.right.array, right)];
                        self.domain.gathers(ir, Gather::Dot, k, &pair)
                    });
                    self.domain.reduced(ir, Gather::Dot, inner, ir.get(product, cell), &gathered)
                })
            }
            _ => unreachable!("no other operation makes an array"),
        }
    }

    fn plain_op<'a>(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, operands) = (copier.ir, op.operands());
        let stored =
            if let Op::Update { value, .. } | Op::Extend { fill: value, .. } = *op { Some(value) } else { None };
        let new = |&old: &ValueId| match copier.old[old].ty.is_array() || stored == Some(old) {
            true => self.value(copier, old).value,
            false => self.escape(copier, old),
        };
        let new: Vec<_> = operands.iter().map(new).collect();
        match *op {
            Op::Get { result, array, .. } => {
                let Shadowed { value, shadow } = self.read(copier, array, new[1]);
                self.set(copier, result, value, shadow);
                return;
            }
            Op::Sort { array, .. } if self.domain.follows(array) => {
                ir.each(new[1], |index| self.domain.escape(ir, self.read(copier, array, index)))
            }
            _ => {}
        }
        match op {
            Op::Step(step) => self.step(copier, op, step),
            _ => copier.op(&mut Refold, op),
        }
        for result in op.results() {
            let value = self.value(copier, result).value;
            if copier.old[result].ty.is_array() && self.needs_shadow(result) && !matches!(op, Op::Bulk(_)) {
                let shadow = self.array_shadow(copier, op, result, &new);
                self.set(copier, result, value, Some(shadow));
            }
        }
    }

    fn step<'a>(&mut self, copier: &mut Copier<'a>, op: &'a Op, step: &Step) {
        let ir = copier.ir;
        if step.arguments.iter().any(|it| self.domain.is_unfit(it.array)) {
            let lengths: Vec<_> = step.results.iter().map(|it| copier.value(it.length)).collect();
            return copier.bind_all(&op.results(), &ir.forgo_step(step.site, &lengths));
        }
        for it in step.arguments.iter().filter(|it| self.domain.follows(it.array)) {
            let length = copier.value(it.length);
            ir.each(length, |index| self.domain.hand_over(ir, self.read(copier, it.array, index), step.site));
        }
        copier.op(&mut Refold, op);
    }

    /// The copies of the values, and then the shadows for those of `receivers` that need one.
    fn handed_on(&mut self, copier: &mut Copier, values: &[ValueId], receivers: &[ValueId]) -> Vec<ValueId> {
        let mut all: Vec<_> = values.iter().map(|&old| self.value(copier, old).value).collect();
        for (&old, &receiver) in std::iter::zip(values, receivers) {
            all.extend(self.needs_shadow(receiver).then(|| self.shadow(copier, old)));
        }
        all
    }

    fn receive(&mut self, copier: &mut Copier, receivers: &[ValueId], handed: &[ValueId]) {
        let mut shadows = handed[receivers.len()..].iter().copied();
        for (&old, &value) in std::iter::zip(receivers, handed) {
            let shadow = self.needs_shadow(old).then(|| shadows.next()).flatten();
            self.set(copier, old, value, shadow);
        }
    }

    fn branch<'a>(&mut self, copier: &mut Copier<'a>, op: &'a Op, condition: ValueId) {
        let (ir, arms, results) = (copier.ir, op.blocks(), op.results());
        let merged = ir.branch(self.escape(copier, condition), |taken| {
            let (arm, yielded) = &arms[usize::from(!taken)];
            self.block(copier, arm);
            self.handed_on(copier, yielded, &results)
        });
        self.receive(copier, &results, &merged);
    }

    fn repetition<'a>(&mut self, copier: &mut Copier<'a>, it: &'a Loop) {
        let (ir, old) = (copier.ir, copier.old);
        let column = |pick: fn(&Carried) -> ValueId| it.carried.iter().map(pick).collect::<Vec<_>>();
        let (currents, count) = (column(|it| it.current), it.count.map(|count| self.escape(copier, count)));
        let initials = self.handed_on(copier, &column(|it| it.initial), &currents);
        let shadowed: Vec<_> = currents.iter().copied().filter(|&current| self.needs_shadow(current)).collect();
        let forms = self.forms(old, &currents);

        let mut open = ir.open_loop(count);
        open.may_not_end = it.may_not_end;
        self.set(copier, it.index, open.index, None);
        let state =
            std::iter::zip(initials, forms).map(|(initial, (ty, range))| ir.carry(&mut open, initial, ty, range));
        self.receive(copier, &currents, &state.collect::<Vec<_>>());
        for &current in shadowed.iter().filter(|&&current| !old[current].ty.is_array()) {
            let Shadowed { value, shadow } = self.made[&current];
            self.set(copier, current, value, shadow.map(|shadow| self.domain.fed_back(ir, value, shadow)));
        }
        let is_recurrence = usize::from(shadowed.iter().any(|&current| old[current].ty.is_array()));
        self.recurrences += is_recurrence;
        self.block(copier, &it.body);
        self.recurrences -= is_recurrence;
        let nexts = self.handed_on(copier, &column(|it| it.next), &currents);
        let proceed = it.proceed.map(|proceed| self.escape(copier, proceed));
        let places: Vec<_> = it.outputs.iter().map(|output| self.gather(copier, &mut open, output)).collect();
        let results = ir.close_loop(open, nexts, proceed);

        self.receive(copier, &column(|it| it.result), &results.carried);
        for (output, places) in std::iter::zip(&it.outputs, places) {
            let gathered: Vec<_> = places.into_iter().map(|place| results.outputs[place].clone()).collect();
            let (own, extra) = (&gathered[0], &gathered[1..]);
            let shadow = extra.first().map(|first| match count.filter(|_| output.gather.is_reduction()) {
                Some(count) => self.domain.reduced(ir, output.gather, count, own[0], extra),
                None => first[0],
            });
            for (&result, &value) in std::iter::zip(&output.results, own) {
                self.set(copier, result, value, shadow);
            }
        }
    }

    fn function<'a>(&mut self, copier: &mut Copier<'a>, it: &'a Function) {
        let (ir, mut open) = (copier.ir, copier.ir.open_function());
        let forms = self.forms(copier.old, &it.parameters).into_iter();
        self.receive(
            copier,
            &it.parameters,
            &forms.map(|(ty, range)| ir.take(&mut open, ty, range)).collect::<Vec<_>>(),
        );
        self.block(copier, &it.body);
        let results = self.handed_on(copier, &it.results, &it.results);
        self.set(copier, it.name, ir.close_function(open, results), None);
    }

    fn call(&mut self, copier: &mut Copier, it: &Call) {
        let function = self.functions[&it.function];
        let arguments = self.handed_on(copier, &it.arguments, &function.parameters);
        let handed = copier.ir.call(copier.value(it.function), arguments);
        let mut shadows = handed[it.results.len()..].iter().copied();
        for ((&result, &own), &value) in it.results.iter().zip(&function.results).zip(&handed) {
            let shadow = self.needs_shadow(own).then(|| shadows.next()).flatten();
            self.set(copier, result, value, shadow.filter(|_| self.needs_shadow(result)));
        }
    }

    /// The types and ranges of what is handed on to these.
    fn forms(&self, old: &Values, receivers: &[ValueId]) -> Vec<(Type, Range)> {
        let shadowed = receivers.iter().filter(|&&it| self.needs_shadow(it));
        let own = receivers.iter().map(|&it| (old[it].ty, old[it].range));
        own.chain(shadowed.map(|&it| (Self::shadow_type(old[it].ty), Range::of(D::SCALAR)))).collect()
    }

    /// The places of an output's copy, and then of what its shadow needs.
    fn gather(&mut self, copier: &mut Copier, open: &mut OpenLoop, output: &Output) -> Vec<usize> {
        let operands: Vec<_> = output.operands.iter().map(|&operand| self.value(copier, operand)).collect();
        let mut gathers = vec![(output.gather, operands.iter().map(|it| it.value).collect::<Vec<_>>())];
        if matches!(output.gather, Gather::Filter | Gather::Histogram(_)) {
            operands[1..].iter().for_each(|&steering| self.domain.escape(copier.ir, steering));
        }
        if !has_rule(output.gather) {
            let into = output.into.map(|into| self.value(copier, into).value);
            return vec![open.gather_into(output.gather, gathers.remove(0).1, into)];
        }
        if self.needs_shadow(output.results[0]) {
            gathers.extend(match output.gather.is_reduction() {
                true => self.domain.gathers(copier.ir, output.gather, open.index, &operands),
                false => {
                    vec![(output.gather, [&[self.shadow(copier, output.operands[0])], &gathers[0].1[1..]].concat())]
                }
            });
        }
        gathers.into_iter().map(|(gather, operands)| open.gather(gather, operands)).collect()
    }
}

impl<'a, D: Domain> Rewrite<'a> for Caster<'_, D> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match op {
            Op::If(it) => self.branch(copier, op, it.condition),
            Op::Loop(it) => self.repetition(copier, it),
            Op::Function(it) => self.function(copier, it),
            Op::Call(it) => self.call(copier, it),
            _ => self.plain_op(copier, op),
        }
    }
}
