//! The questions that were put to the host, and the match rules that their answers make.

use crate::host::{Answer, Host, Query};
use crate::ir::{Const, Scalar, ValueId};
use crate::parameter::{ObjectId, Parameter};
use crate::rules::{Binding, Rule};
use crate::syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Questions<'a> {
    pub host: &'a mut dyn Host,
    pub binding: Binding,
    pub rules: Vec<Rule>,
    /// Ways to get objects. One is put to the host only when its answer is needed.
    pub(super) queries: Vec<Query<ObjectId>>,
    pub(super) objects: FxHashMap<Query<ObjectId>, ObjectId>,
    answers: FxHashMap<ObjectId, Answer>,
    /// Objects that are made of constants alone, and so are the same in every call.
    pub(super) closed: FxHashSet<ObjectId>,
    /// Objects that lie on a device, or that set-up would compute from such.
    pub(super) resident: FxHashSet<ObjectId>,
    pub(super) decided: FxHashMap<ValueId, bool>,
    /// Sizes that a rule holds equal, each with the one that takes its place.
    pub equal_sizes: Vec<[ValueId; 2]>,
    /// The stand-ins that a rule speaks of, each with whether it follows its original.
    pub followed: FxHashMap<Name, bool>,
    /// For each method that the host was asked about, whether it has one that is not R's own.
    pub(super) is_foreign: FxHashMap<Name, bool>,
    pub strings: Vec<Name>,
    pub(super) string_ids: FxHashMap<Name, i32>,
}

impl<'a> Questions<'a> {
    pub fn value_of(&self, parameter: Parameter, scalar: Scalar) -> Const {
        self.binding.parameter(self.host, parameter, scalar)
    }

    pub fn new(host: &'a mut dyn Host) -> Questions<'a> {
        let (binding, rules, queries, objects, answers, closed, resident, decided) = Default::default();
        let (equal_sizes, followed, is_foreign, strings, string_ids) = Default::default();
        Questions {
            host,
            binding,
            rules,
            queries,
            objects,
            answers,
            closed,
            resident,
            decided,
            equal_sizes,
            followed,
            is_foreign,
            strings,
            string_ids,
        }
    }

    pub(super) fn ask(&mut self, object: ObjectId) -> Answer {
        if let Some(answer) = self.answers.get(&object) {
            return answer.clone();
        }
        let query = self.queries[object.index()].clone();
        query.objects().into_iter().for_each(|earlier| drop(self.ask(earlier)));
        let answer = self.host.ask(&self.binding.resolve(&query));
        self.binding.set(object, answer.handle);
        self.rules.push(Rule::Answers {
            object,
            query,
            description: answer.description.clone(),
            warned: answer.warned,
        });
        self.answers.insert(object, answer.clone());
        answer
    }

    /// The rules, without questions about constants that no other rule and none of `used` needs.
    pub fn needed_rules(&self, mut used: FxHashSet<ObjectId>) -> Vec<Rule> {
        let mut rules = Vec::new();
        for rule in self.rules.iter().rev() {
            match rule {
                Rule::Answers { object, .. } if self.closed.contains(object) && !used.contains(object) => continue,
                Rule::Answers { query, .. } => used.extend(query.objects()),
                Rule::Equals { .. } | Rule::Holds(_) | Rule::Follows { .. } => {}
            }
            rules.push(rule.clone());
        }
        rules.reverse();
        rules
    }
}
