//! Answers the compiler's questions about one call.

mod describing;
mod presuming;
mod replying;

use crate::code::Code;
use crate::r::{MatrixVector, Object, Type};
use crate::report::Report;
use crate::session::Session;
use compiler::diagnostic::{Diagnostic, Location};
use compiler::entry::{ClassTrait, Facts};
use compiler::host::{Answer, Handle, Host, Query};
use compiler::syntax::{Function, Literal, Name, NodeId};
use runtime::Found;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

pub struct RHost {
    session: &'static Session,
    job: Object,
    items: u64,
    /// By handle. Different questions get different handles even for one object, so no plan can rely on that.
    objects: Vec<Object>,
    answers: FxHashMap<Query<Handle>, Answer>,
    /// The answers that are no objects. A call that is given one fails too.
    failures: FxHashSet<Handle>,
    /// Why a function was too large to hand to the compiler.
    pub excess: Option<Diagnostic>,
    residents: Vec<(Handle, MatrixVector)>,
    /// Set once this call has looked for S3 methods that are new.
    methods_listed: OnceCell<()>,
    /// Whoever sets this must ask `has_presumed_rightly`.
    pub may_presume: bool,
    presumed: RefCell<Vec<Presumption>>,
    /// The call's settings, for set-up on a device. Without them R does all set-up.
    pub settings: Option<Object>,
    /// The report of each such set-up.
    pub set_up_reports: RefCell<Vec<Report>>,
}

/// An answer that has not been confirmed.
struct Presumption {
    classes: Rc<[Name]>,
    methods: Vec<Name>,
}

impl RHost {
    pub fn new(session: &'static Session, job: Object, items: u64) -> Self {
        let (objects, answers, failures, excess, residents, methods_listed, settings, set_up_reports) =
            Default::default();
        Self {
            session,
            job,
            items,
            objects,
            answers,
            failures,
            excess,
            residents,
            methods_listed,
            may_presume: false,
            presumed: RefCell::default(),
            settings,
            set_up_reports,
        }
    }

    /// For the same call, with nothing asked yet.
    pub fn afresh(&self) -> Self {
        Self { settings: self.settings.clone(), ..Self::new(self.session, self.job.clone(), self.items) }
    }

    pub fn object(&self, handle: Handle) -> &Object {
        &self.objects[handle.0 as usize]
    }

    /// Each gpuMatrix that the compiler came across.
    pub fn residents(&self) -> impl Iterator<Item = (Handle, &MatrixVector)> {
        self.residents.iter().map(|(handle, matrix)| (*handle, matrix))
    }

    pub fn resident(&self, handle: Handle) -> Option<&MatrixVector> {
        self.residents().find(|&(own, _)| own == handle).map(|(_, matrix)| matrix)
    }

    /// The variable or argument in which an object was found, as the user wrote it.
    pub fn name_of(&self, handle: Handle) -> Option<Name> {
        let query_of = |handle| Some(self.answers.iter().find(|(_, answer)| answer.handle == handle)?.0);
        let argument = |name: &str| self.session.package.helper("argument_label", &[&name.into()]).string(0);
        match query_of(handle)? {
            Query::Variable { closure, name, .. } if *query_of(*closure)? == Query::Job => argument(name),
            Query::Variable { name, .. } => Some(name.clone()),
            Query::Element { list, index } => Some(format!("{}[[{}]]", self.name_of(*list)?, index + 1).into()),
            Query::Attribute { object, .. } => self.name_of(*object),
            _ => None,
        }
    }

    /// The environments that the compiler came across, itself or as that of a closure.
    pub fn environments(&self) -> Vec<Object> {
        let environment = |object: &Object| match object.type_of() {
            Type::CLOSXP => Some(object.environment()),
            Type::ENVSXP => Some(object.clone()),
            _ => None,
        };
        self.objects.iter().filter_map(environment).collect()
    }

    /// Where the user wrote what a site of this plan stands for.
    pub fn location_of(&self, found: &Found, site: usize) -> Option<Location> {
        found.binding.code_of(&found.plan.borrow().sites[site]).map(|(closure, node)| self.location(closure, node))
    }

    fn location(&self, closure: Handle, node: NodeId) -> Location {
        let code = self.code_of(closure);
        let Some(node) = code.as_ref().and_then(|code| code.nodes.get(node.0 as usize)) else {
            return Location::default();
        };
        let source = node.source.clone().unwrap_or_else(|| self.object(closure).attribute("srcref"));
        self.session.package.helper("locate_code", &[&node.object, &source]).read()
    }

    fn code_of(&self, closure: Handle) -> Option<Rc<Code>> {
        let closure = Some(self.object(closure)).filter(|object| object.type_of() == Type::CLOSXP)?;
        self.session.functions.code(&self.session.package, closure).ok()
    }
}

impl Host for RHost {
    fn ask(&mut self, query: &Query<Handle>) -> Answer {
        if let Some(answer) = self.answers.get(query) {
            return answer.clone();
        }
        let answer = self.answer(query);
        self.answers.insert(query.clone(), answer.clone());
        answer
    }

    fn items(&self) -> u64 {
        self.items
    }

    fn length(&self, object: Handle) -> u64 {
        self.object(object).len() as u64
    }

    fn extent(&self, object: Handle, axis: u32) -> u64 {
        self.object(object).attribute("dim").number(axis as usize) as u64
    }

    fn number(&self, object: Handle, index: u64) -> f64 {
        self.object(object).number(index as usize)
    }

    fn contents(&self, object: Handle) -> Literal {
        self.object(object).to_literal().expect("only atomic vectors have contents")
    }

    fn code(&mut self, closure: Handle) -> Rc<Function> {
        self.code_of(closure).expect("only closures have code").function.clone()
    }

    fn library(&mut self, name: &str) -> Option<Rc<Function>> {
        self.session.library().function(&self.session.package, name)
    }

    fn facts(&mut self, function: &str) -> Option<Rc<Facts>> {
        self.session.library().facts(&self.session.package, function)
    }

    fn class_traits(&mut self, class: &str) -> Rc<[ClassTrait]> {
        self.session.library().class_traits(&self.session.package, class)
    }

    fn follows(&mut self, name: &Name) -> bool {
        self.session.originals.are_followed(&self.session.package, name, self.settings.as_ref())
    }

    fn locate(&mut self, closure: Handle, node: NodeId) -> Location {
        self.location(closure, node)
    }
}
