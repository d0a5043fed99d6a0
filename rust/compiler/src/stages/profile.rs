//! What the profiler makes of a job: all that is known before the sizes of a call are.

use crate::host::{Kind, Query};
use crate::ir::ending::Endings;
use crate::ir::formula::Formula;
use crate::ir::{Program, Scalar, Site, SiteId};
use crate::parameter::{ObjectId, Parameter};
use crate::rules::Rule;
use crate::rules::wording::object_name;
use crate::setup::Options;
use crate::syntax::Name;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) enum ResultForm {
    Regular { kind: Kind, is_tagged: bool, width: Formula, dim: Vec<Formula>, attributes: Vec<(Name, ObjectId)> },
    Encoded { objects: Vec<ObjectId>, has_steps: bool },
}

#[derive(Serialize, Deserialize)]
pub struct Profile {
    pub options: Options,
    pub sites: Vec<Site>,
    /// Whether any item may draw random numbers.
    pub draws: bool,
    /// In single precision, the assumption that no NaN matters.
    pub(crate) nan_site: Option<SiteId>,
    pub(crate) rules: Vec<Rule>,
    /// Conditions on sizes and shared numbers under which every item fails, each with its site.
    pub(crate) checks: Vec<(Formula, usize)>,
    pub program: Program,
    pub(crate) parameters: Vec<(Parameter, Scalar)>,
    /// The sizes among them that a plan for other data might have as constants.
    pub(crate) open_sizes: Vec<Parameter>,
    pub(crate) result: ResultForm,
    pub endings: Endings,
    pub(crate) strings: Vec<Name>,
    pub(crate) variables: Vec<(Name, String)>,
}

impl Profile {
    pub(crate) fn queries(&self) -> impl Iterator<Item = (ObjectId, &Query<ObjectId>)> {
        self.rules.iter().filter_map(|rule| match rule {
            Rule::Answers { object, query, .. } => Some((*object, query)),
            _ => None,
        })
    }

    pub(crate) fn name_of(&self, object: ObjectId) -> String {
        object_name(object, &|wanted| self.queries().find(|it| it.0 == wanted).map(|it| it.1.clone()), 3)
    }
}
