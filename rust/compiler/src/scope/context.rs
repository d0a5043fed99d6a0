//! Frames, and where the present call stands among them.

use super::forcings::Promises;
use super::frames::{Frame, Invoked};
use super::lessons::Lessons;
use super::state::State;
use crate::arena::delegate;
use crate::ir::ValueId;
use crate::sites::Watch;
use crate::syntax::{Expr, Name};
use crate::value::{Closure, Code, Env, Id, Value};
use crate::vector::Vectors;
use std::rc::Rc;

pub struct Scopes<'a> {
    pub vectors: Vectors<'a>,
    pub state: State,
    pub promises: Promises,
    pub lessons: &'a mut Lessons,
    /// Where jumps can go, innermost last.
    pub targets: Vec<Id>,
    /// The index of each loop being rolled that could be unrolled.
    pub rolled: Vec<Option<ValueId>>,
}

delegate!(Scopes.vectors: Vectors);

impl<'a> Scopes<'a> {
    pub fn new(vectors: Vectors<'a>, lessons: &'a mut Lessons) -> Scopes<'a> {
        let (state, promises, targets, rolled) = Default::default();
        Scopes { vectors, state, promises, lessons, targets, rolled }
    }
}

impl Scopes<'_> {
    pub fn is_in_library(&self) -> bool {
        self.caller.is_none_or(|caller| self.is_in_library_code(caller))
    }

    pub fn is_in_library_code(&self, frame: Id) -> bool {
        self.state.frame(frame).code == Code::Library
    }

    /// The frame of the user's that the present call comes from.
    pub fn user_env(&self) -> Env {
        let mut callers = self.state.callers(self.caller);
        callers.find(|&frame| !self.is_in_library_code(frame)).map_or(Env::Library, Env::Frame)
    }

    /// The item's own frame that has the variable, or that `may_get` it later.
    pub fn frame_with(&self, name: &Name, env: Env, may_get: bool) -> Option<Id> {
        let frames = std::iter::successors(env.frame(), |&frame| self.state.frame(frame).parent.frame());
        frames.map(|frame| self.state.home(frame)).find(|&frame| {
            self.state.get(&self.state.variable(frame, name)) != Value::Unbound
                || (may_get && self.state.frame(frame).function.body.assigned_names().contains(name))
        })
    }

    /// Where the search for a variable leaves the item's own frames.
    pub fn outermost(&self, env: Env) -> Env {
        env.frame().map_or(env, |frame| self.outermost(self.state.frame(frame).parent))
    }

    /// The frames of this function that the present call comes from, innermost first.
    pub fn activations(&self, closure: &Closure) -> Vec<Id> {
        let callers = self.state.callers(self.caller);
        let is_same = |frame: &Frame| match (frame.code, closure.code) {
            (Code::User { fingerprint: a, .. }, Code::User { fingerprint: b, .. }) => {
                a == b && frame.function.node == closure.function.node
            }
            _ => Rc::ptr_eq(&frame.function, &closure.function),
        };
        let is_call = |frame: &Frame| !matches!(frame.invoked, Invoked::AsScope | Invoked::Among(_));
        callers.filter(|&frame| is_same(self.state.frame(frame)) && is_call(self.state.frame(frame))).collect()
    }

    /// Whether an argument was not given, and has no default to stand for it.
    pub fn is_missing_argument(&self, name: &Name, frame: Id) -> bool {
        self.frame_lacking(name, frame).is_some()
    }

    /// The frame whose call left such an argument out. It may have been passed on from there.
    pub fn frame_lacking(&self, name: &Name, frame: Id) -> Option<Id> {
        match self.state.get(&self.state.variable(frame, name)) {
            Value::Missing => Some(frame),
            Value::Dots(dots) if dots.is_empty() => Some(frame),
            Value::Promise(promise) if !promise.is_default => match &promise.expr {
                Expr::Symbol(name) => self.frame_lacking(name, promise.frame),
                _ => None,
            },
            _ => None,
        }
    }

    /// A function that the library made within another belongs to that one, wherever it is called.
    pub fn watch_within(&self, closure: &Closure) -> Watch {
        match (self.position.watch, closure.code, closure.env) {
            (Watch::Nothing, ..) => Watch::Nothing,
            (_, Code::User { .. }, _) => Watch::All,
            (_, Code::Library, Env::Frame(maker)) => self.state.frame(maker).position.watch,
            (callers, ..) => callers,
        }
    }
}
