//! Where a call that names no device gets its answer soonest. The bits must not show what the caches hold or how long a
//! build takes, so a GPU either gives the built-in engine's very bits and joins it when it is ready, or else takes the
//! whole call by a rule that knows only the call's sizes and the machine.

use crate::devices::Device;
use crate::fault::Fault;
use crate::session::Session;
use crate::settings::Settings;
use compiler::launch::{Code, Launch, Stage, Target};
use compiler::plan::Precision;
use runtime::{DeviceId, DeviceInfo};
use serde::Serialize;

/// To open a GPU, and to build a kernel: any, and for each byte of its source.
const OPENING_SECONDS: f64 = 1.0;
const BUILD_SECONDS: [f64; 2] = [0.3, 6e-5];
const LAUNCH_SECONDS: f64 = 2e-4;
const BYTES_PER_SECOND: f64 = 1e10;
const SLOW_DOUBLES: f64 = 30.0;
/// The guesses are rough, so a GPU must promise to be so many times quicker.
const MARGIN: f64 = 3.0;

/// What R words for `gpuLastRun()$why`.
#[derive(Clone, Copy, Default, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    #[default]
    Named,
    Resident,
    /// The built-in engine was to end before a GPU could be ready.
    Short,
    NoGpu,
    GpuIsSlower,
    GpuIsQuicker,
    /// The engine starts, and a GPU may join it.
    MayBeJoined,
    Joined,
}

pub struct Contest<'a> {
    pub settings: &'a Settings,
    /// The built-in engine's.
    pub own: &'a Launch,
    pub input_bytes: f64,
    pub launch_for: &'a dyn Fn(&Target) -> Option<Launch>,
}

impl Contest<'_> {
    /// With the GPU that is to run the call alone, and its launch.
    pub fn decide(&self, session: &Session) -> Result<(Why, Option<(Device, Launch)>), Fault> {
        if self.own.seconds < MARGIN * OPENING_SECONDS {
            return Ok((Why::Short, None));
        }
        let Some((index, info)) = self.best_gpu(session)? else { return Ok((Why::NoGpu, None)) };
        let device = Device::new(DeviceId::Driver(index), &info, self.settings);
        let alone = (self.launch_for)(&device.target).map(|it| (self.first_seconds(&it, &info), it));
        let helping = self.helping_launch(&info).map(|it| self.first_seconds(&it, &info));
        Ok(match alone.filter(|(seconds, _)| seconds * MARGIN < self.own.seconds) {
            Some((seconds, launch)) if helping.is_none_or(|it| it > 2.0 * seconds) => {
                (Why::GpuIsQuicker, Some((device, launch)))
            }
            _ => (if helping.is_some() { Why::MayBeJoined } else { Why::GpuIsSlower }, None),
        })
    }

    fn best_gpu(&self, session: &Session) -> Result<Option<(usize, DeviceInfo)>, Fault> {
        let mut runtime = session.runtime()?;
        let Some(Ok(inventory)) = runtime.may_use_drivers().then(|| runtime.inventory()) else { return Ok(None) };
        let index = inventory.choose_for(&self.settings.helper(), self.settings.precision).ok();
        Ok(index.map(|index| (index, inventory.devices[index].clone())))
    }

    /// One that gives the built-in engine's bits, and would shorten the call once it is built.
    pub fn helping_launch(&self, info: &DeviceInfo) -> Option<Launch> {
        let roundings = self.own.roundings_for_helper()?;
        let lanes = roundings.orders.iter().map(|it| it.lanes).max();
        let target = Target { must_agree: true, ..Device::new(DeviceId::BuiltIn, info, self.settings).target };
        let mut launches = [target.lanes, lanes]
            .into_iter()
            .filter_map(|lanes| (self.launch_for)(&Target { lanes, ..target.clone() }));
        let agreeing = launches.find(|launch| launch.roundings == self.own.roundings);
        agreeing.filter(|launch| self.settings.helper.is_some() || self.seconds(launch, info) < self.own.seconds)
    }

    fn seconds(&self, launch: &Launch, info: &DeviceInfo) -> f64 {
        let is_slow = self.settings.precision == Precision::Double && !info.target.has_quick_doubles();
        LAUNCH_SECONDS + self.input_bytes / BYTES_PER_SECOND + launch.seconds * if is_slow { SLOW_DOUBLES } else { 1.0 }
    }

    /// As if nothing were open or built.
    fn first_seconds(&self, launch: &Launch, info: &DeviceInfo) -> f64 {
        let build = |code: &Code| match code {
            Code::OpenCl { source, .. } => BUILD_SECONDS[0] + BUILD_SECONDS[1] * source.len() as f64,
            Code::Native(_) => 0.0,
        };
        let builds: f64 = launch.stages.iter().filter_map(Stage::as_kernel).map(|kernel| build(&kernel.code)).sum();
        OPENING_SECONDS + builds + self.seconds(launch, info)
    }
}
