//! Finds the object that a question asks for, or has R make it.

use super::RHost;
use crate::functions::Author;
use crate::r::{Binding, Object, Type};
use crate::report::Report;
use compiler::host::{Answer, Description, Handle, Query};
use compiler::syntax::{Name, dot_place};
use serde::Deserialize;

enum Reply {
    Value(Object),
    Warned(Object),
    /// With the binding's function, or `NULL`.
    Active(Object),
    Failed,
    WarnedAndFailed,
}

impl RHost {
    /// For a question that has not been asked before. Its object gets the next handle.
    pub(super) fn answer(&mut self, query: &Query<Handle>) -> Answer {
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
        answer
    }

    fn reply(&self, query: &Query<Handle>) -> Option<Reply> {
        let of_type = |handle, kind| Some(self.object(handle)).filter(|object| object.type_of() == kind);
        Some(match query {
            Query::Job => Reply::Value(self.job.clone()),
            Query::Variable { closure, name, callable } => {
                self.look_up(name, &of_type(*closure, Type::CLOSXP)?.environment(), *callable)
            }
            Query::MayAct { closure, name } => self.may_act(name, &of_type(*closure, Type::CLOSXP)?.environment()),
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
            Query::ForeignMethods(names) => names_or_null(&self.session.package.methods().foreign(names)),
            Query::ForeignMethodsFor(classes) => names_or_null(&self.foreign_methods_for(classes)),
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

    /// `TRUE`, or else `NULL`.
    fn may_act(&self, name: &str, environment: &Object) -> Reply {
        let ask = |frame| self.session.package.helper("may_act", &[&Object::symbol(name), frame]);
        Reply::Value(match environment.nearest_binding(&Object::symbol(dot_place(name).map_or(name, |_| "..."))) {
            Some((frame, Binding::Promise { value: None, .. })) if !frame.is_package() => ask(&frame),
            Some((frame, Binding::Value(_))) if dot_place(name).is_some() => ask(&frame),
            _ => Object::null(),
        })
    }

    fn dots(&self, environment: &Object) -> Reply {
        match environment.nearest_binding(&Object::symbol("...")) {
            None => Reply::Failed,
            Some((_, Binding::Missing)) => Reply::Value(Object::vector(Type::STRSXP, 0)),
            Some(_) => Reply::Value(self.session.package.helper("names_of_dots", &[environment])),
        }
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

fn names_or_null(names: &[Name]) -> Reply {
    Reply::Value(if names.is_empty() { Object::null() } else { Object::from_lines(names) })
}
