//! Holding a plan against one call, and making its launch.

use crate::diagnostic::Failure;
use crate::host::Host;
use crate::ir::{Const, Gather, Loop, MAX_LENGTH, Op, Scalar};
use crate::launch::{Launch, Target};
use crate::rules::{Binding, Mismatch};
use crate::schedule::{Memo, Workload};
use crate::setup::is_small_size;
use crate::stages::{Executable, Forecast, Profile, too_long};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub(super) profile: Profile,
    #[serde(skip)]
    pub(super) schedules: Memo,
}

impl std::ops::Deref for Plan {
    type Target = Profile;

    fn deref(&self) -> &Profile {
        &self.profile
    }
}

impl Plan {
    /// Applies the match rules, which runs the set-up.
    pub fn bind(&self, host: &mut dyn Host) -> Result<Binding, Mismatch> {
        Binding::new(&self.rules, host)
    }

    /// Whether a plan made for this very call would know more of its sizes.
    pub fn could_specialise(&self, host: &dyn Host, binding: &Binding) -> bool {
        self.open_sizes.iter().any(|&size| is_small_size(binding.parameter(host, size, Scalar::Int)))
    }

    /// Whether its last bits depend on how many lanes share its loops. Another plan for the same call might be given other
    /// lanes, so which one serves must not depend on earlier calls. A compensated sum is rounded once, in any order.
    pub fn rounds_by_schedule(&self) -> bool {
        let has_products = |it: &Loop| it.outputs.iter().any(|output| output.gather == Gather::Dot);
        self.program.body.any(|op| match op {
            Op::Bulk(it) => it.method.is_algebra(),
            Op::Loop(it) => has_products(it),
            _ => matches!(op, Op::Contract(_)),
        })
    }

    pub fn has_steps(&self) -> bool {
        self.program.body.any(|op| matches!(op, Op::Step(_)))
    }

    /// The site at which every item is bound to fail, going by sizes alone.
    pub fn check_sizes(&self, host: &dyn Host, binding: &Binding) -> Option<usize> {
        self.checks.iter().find(|(fails, _)| binding.evaluate(host, fails) == Const::Bool(true)).map(|&(_, site)| site)
    }

    /// Picks a schedule for these sizes, and generates its kernels unless an earlier launch did.
    pub fn launch(&mut self, host: &mut dyn Host, binding: &Binding, target: &Target) -> Result<Launch, Failure> {
        let (executable, forecast) = self.executable(host, binding, target)?;
        executable.launch(self, host, binding, &forecast)
    }

    pub(super) fn latest_executable(&self) -> Option<&Executable> {
        self.schedules.latest.as_ref().map(|latest| &*latest.executable)
    }

    pub(super) fn executable(
        &mut self,
        host: &dyn Host,
        binding: &Binding,
        target: &Target,
    ) -> Result<(Rc<Executable>, Forecast), Failure> {
        if host.items() > MAX_LENGTH as u64 {
            return Err(too_long("the call", host.items()));
        }
        let parameter = |parameter, scalar| binding.parameter(host, parameter, scalar);
        let work = Workload { parameter: &parameter, items: host.items(), target };
        self.schedules.choose(&self.profile, work).map(|choice| (choice.executable, choice.forecast))
    }
}
