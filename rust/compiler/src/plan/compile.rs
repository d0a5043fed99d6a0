//! Runs the profiler until it has nothing more to learn, or refuses the job.

use super::finishing::{limit, make_plan};
use super::launching::Plan;
use crate::builtins::Catalogue;
use crate::diagnostic::{Diagnostic, Failure, Location};
use crate::eval::Profiler;
use crate::host::Host;
use crate::ir::Builder;
use crate::scope::Lessons;
use crate::setup::Options;
use crate::sites::{Position, Rare, Stop};

const MOST_RESTARTS: usize = 200;
impl Plan {
    pub fn compile(host: &mut dyn Host, options: Options) -> Result<Plan, Failure> {
        let mut lessons = Lessons::default();
        for _ in 0..MOST_RESTARTS {
            let ir = Builder::default();
            let mut profiler = Profiler::new(&ir, host, &Catalogue, &options, &mut lessons);
            match profiler.profile() {
                Ok(layout) => return make_plan(&profiler, layout, options.clone()),
                Err(Stop::Restart) => profiler.lessons.steps_spent = profiler.steps_so_far(),
                Err(Stop::Rare(rare) | Stop::Refused(rare)) => return Err(refusal(&mut profiler, &rare)),
                Err(other) => return Err(Failure::Bug(format!("the profile ended with {other:?}"))),
            }
        }
        Err(limit("too many of its variables are read where they may not be set"))
    }
}

fn locate(profiler: &Profiler, position: Position) -> Option<Location> {
    // The job's own code is not the user's.
    let (closure, node) = position.user.filter(|&(closure, _)| closure != profiler.job)?;
    let handle = profiler.ask(closure).handle;
    Some(profiler.questions.borrow_mut().host.locate(handle, node))
}

fn refusal(profiler: &mut Profiler, first: &Rare) -> Failure {
    let others = profiler.other_unsupported_calls(first);
    let diagnostic = |rare: &Rare| Diagnostic {
        location: locate(profiler, profiler.blamed(rare)),
        reason: rare.reason.clone(),
        hint: rare.hint.clone().unwrap_or_default(),
    };
    Failure::Refused([first].into_iter().chain(&others).map(diagnostic).collect())
}
