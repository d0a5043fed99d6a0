//! Answers the compiler's questions about one call.

use crate::code::Code;
use crate::functions::Author;
use crate::matrix;
use crate::r::{Binding, MatrixVector, Object, Type};
use crate::report::Report;
use crate::session::Session;
use compiler::diagnostic::{Diagnostic, Location};
use compiler::entry::{ClassTrait, Facts};
use compiler::host::{Answer, Description, Form, Handle, Host, Kind, Outline, Query};
use compiler::syntax::{Function, Literal, Name, NodeId, dot_place};
use runtime::Found;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use std::cell::RefCell;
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
    methods_listed: std::cell::OnceCell<()>,
    /// The call's settings, for set-up on a device. Without them R does all set-up.
    pub settings: Option<Object>,
    /// The report of each such set-up.
    pub set_up_reports: RefCell<Vec<Report>>,
}

enum Reply {
    Value(Object),
    Warned(Object),
    /// With the binding's function, or `NULL`.
    Active(Object),
    Failed,
    WarnedAndFailed,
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
            settings,
            set_up_reports,
        }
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

    fn reply(&self, query: &Query<Handle>) -> Option<Reply> {
        let of_type = |handle, kind| Some(self.object(handle)).filter(|object| object.type_of() == kind);
        Some(match query {
            Query::Job => Reply::Value(self.job.clone()),
            Query::Variable { closure, name, callable } => {
                self.look_up(name, &of_type(*closure, Type::CLOSXP)?.environment(), *callable)
            }
            Query::Dots { closure } => self.dots(&of_type(*closure, Type::CLOSXP)?.environment()),
            Query::Syntax { closure, node } => {
                Reply::Value(self.code_of(*closure)?.nodes.get(node.0 as usize)?.object.clone())
            }
            Query::Element { list, index } => {
                let index = *index as usize;
                Reply::Value(of_type(*list, Type::VECSXP).filter(|list| index < list.len())?.element(index))
            }
            Query::Attribute { object, name } => Reply::Value(self.object(*object).attribute(name)),
            Query::Literal(literal) => Reply::Value(literal.into()),
            Query::ForeignMethods(names) => Reply::Value(self.session.package.methods().foreign(names)),
            Query::ForeignMethodsFor(classes) => {
                let methods = self.session.package.methods();
                self.methods_listed.get_or_init(|| methods.list_again());
                Reply::Value(methods.foreign_for(classes))
            }
            Query::Global(name) => match name.split_once("::").filter(|(home, _)| !home.is_empty()) {
                Some((home, name)) => {
                    self.look_up(name, &self.session.package.helper("asNamespace", &[&home.into()]), false)
                }
                None => self.look_up(name, self.session.package.home_of_global(name), false),
            },
            Query::Call { arguments, .. } if arguments.iter().any(|it| self.failures.contains(&it.1)) => Reply::Failed,
            Query::Call { function, arguments } => {
                let function = Some(self.object(*function)).filter(|function| function.is_function())?;
                // This helper reads no variable of the environment that it is given.
                let only_holds =
                    || matches!(self.session.author(function, None), Author::Known(name) if &*name == ".closure_in");
                let active = self.active_binding_among(arguments).filter(|_| !only_holds());
                active.unwrap_or_else(|| self.set_up(function, arguments))
            }
        })
    }

    /// Set-up on an environment reads the variable that it names, or else any.
    fn active_binding_among(&self, arguments: &[(Option<Name>, Handle)]) -> Option<Reply> {
        let mut objects = arguments.iter().map(|&(_, handle)| self.object(handle));
        let frame = objects.find(|object| object.type_of() == Type::ENVSXP)?;
        let is_active = |binding| matches!(binding, Binding::Active);
        match objects.next().filter(|name| name.type_of() == Type::STRSXP && name.len() == 1) {
            Some(name) => {
                let symbol = Object::symbol(&name.string(0).filter(|name| !name.is_empty())?);
                is_active(frame.binding(&symbol)?).then(|| self.active_binding(&symbol, frame))
            }
            None => frame.bindings().any(|(_, binding)| is_active(binding)).then(|| Reply::Active(Object::null())),
        }
    }

    fn active_binding(&self, symbol: &Object, frame: &Object) -> Reply {
        Reply::Active(self.session.package.helper("activeBindingFunction", &[symbol, frame]))
    }

    /// A call with resident arguments is a job of its own. Where that is refused or needs a replay, R fetches them.
    fn set_up(&self, function: &Object, arguments: &[(Option<Name>, Handle)]) -> Reply {
        let call = |object: &dyn Fn(Handle) -> Object| {
            let arguments: Vec<_> = arguments.iter().map(|(name, value)| (name.clone(), object(*value))).collect();
            Object::call(function, &arguments)
        };
        let author = || self.session.author(function, None);
        let is_helper = || matches!(author(), Author::Known(name) if name.starts_with('.'));
        if let Some(settings) = &self.settings
            && arguments.iter().any(|(_, value)| self.resident(*value).is_some())
            && !is_helper()
        {
            let done =
                self.session.package.helper("set_up_on_device", &[&call(&|it| self.object(it).clone()), settings]);
            if let Some(SetUpOnDevice { value, report }) = done.read() {
                self.set_up_reports.borrow_mut().push(report);
                return Reply::Value(value);
            }
        }
        let plain = |handle| match self.resident(handle) {
            Some(_) => self.session.package.helper("host_view", &[self.object(handle)]),
            None => self.object(handle).clone(),
        };
        attempted(&self.session.package.helper("attempt_set_up", &[&call(&plain)]))
    }

    fn look_up(&self, name: &str, environment: &Object, callable: bool) -> Reply {
        let symbol = Object::symbol(name);
        if dot_place(name).is_some() {
            return attempted(&self.session.package.helper("attempt", &[&symbol, environment]));
        }
        let Some((frame, binding)) = environment.nearest_binding(&symbol) else { return Reply::Failed };
        let reply = match binding {
            Binding::Missing => Reply::Failed,
            Binding::Active => self.active_binding(&symbol, &frame),
            Binding::Value(value) | Binding::Promise { value: Some(value), .. } => Reply::Value(value),
            Binding::Promise { .. } => attempted(&self.session.package.helper("attempt", &[&symbol, &frame])),
        };
        match reply {
            Reply::Value(value) if callable && !value.is_function() => {
                frame.frames().nth(1).map_or(Reply::Failed, |outer| self.look_up(name, &outer, callable))
            }
            reply => reply,
        }
    }

    fn dots(&self, environment: &Object) -> Reply {
        match environment.nearest_binding(&Object::symbol("...")) {
            None => Reply::Failed,
            Some((_, Binding::Missing)) => Reply::Value(Object::vector(Type::STRSXP, 0)),
            Some(_) => Reply::Value(self.session.package.helper("names_of_dots", &[environment])),
        }
    }

    fn code_of(&self, closure: Handle) -> Option<Rc<Code>> {
        let closure = Some(self.object(closure)).filter(|object| object.type_of() == Type::CLOSXP)?;
        self.session.functions.code(&self.session.package, closure).ok()
    }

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
            Ok(code) => Description::Closure { fingerprint: code.fingerprint },
            Err(excess) => {
                self.excess = Some(excess.into());
                other(function)
            }
        }
    }

    fn describe(&mut self, object: &mut Object, alias: Option<&str>) -> Description {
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

/// What the `attempt` helpers return, but for a plain error.
#[derive(Deserialize)]
struct Attempt {
    #[serde(default = "Object::null")]
    value: Object,
    #[serde(default)]
    warned: bool,
    #[serde(default)]
    failed: bool,
}

#[derive(Deserialize)]
struct SetUpOnDevice {
    value: Object,
    report: Report,
}

fn attempted(outcome: &Object) -> Reply {
    match outcome.read() {
        None | Some(Attempt { failed: true, warned: false, .. }) => Reply::Failed,
        Some(Attempt { failed: true, .. }) => Reply::WarnedAndFailed,
        Some(Attempt { value, warned: true, .. }) => Reply::Warned(value),
        Some(Attempt { value, .. }) => Reply::Value(value),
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
    Outline { attributes, rank: object.attribute("dim").len() as u32, class: class(object) }
}

fn other(object: &Object) -> Description {
    Description::Other { type_name: object.type_name(), outline: outline(object) }
}

impl Host for RHost {
    fn ask(&mut self, query: &Query<Handle>) -> Answer {
        if let Some(answer) = self.answers.get(query) {
            return answer.clone();
        }
        let alias = match query {
            Query::Variable { name, .. } | Query::Global(name) => Some(&**name),
            _ => None,
        };
        let reply = self.reply(query).unwrap_or(Reply::Failed);
        let warned = matches!(reply, Reply::Warned(_) | Reply::WarnedAndFailed);
        let (description, object) = match reply {
            Reply::Value(mut object) | Reply::Warned(mut object) => (self.describe(&mut object, alias), object),
            Reply::Active(function) => (Description::Active, function),
            Reply::Failed | Reply::WarnedAndFailed => (Description::Failed, Object::null()),
        };
        let answer = Answer { handle: Handle(self.objects.len() as u32), description, warned };
        self.failures.extend((answer.description == Description::Failed).then_some(answer.handle));
        self.objects.push(object);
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
