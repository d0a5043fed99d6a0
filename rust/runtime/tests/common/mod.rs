//! Jobs on the kernels of `kernels.cl`, and a runtime to run them on.
#![allow(dead_code, reason = "each test program uses a part")]

use compiler::host::Handle;
use compiler::launch::{
    Argument as A, Buffer, BufferId, Code, Element, Grid, Instructions, Kernel, Launch, Outcome, Slicing,
};
use compiler::launch::{KERNEL_NAME, Stage};
use runtime::{Assignment, Choice, Data, DeviceId, Input, Job, Output, Result, Run, Runtime, Settings};
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

pub const OBJECT: Handle = Handle(0);
pub const WORKERS: Grid = Grid::Workers { group_size: 2, items_per_group: 2, arenas_per_group: 2 };

pub struct Rig {
    pub runtime: Runtime,
    pub devices: Vec<usize>,
    pub settings: Settings,
    pub shares: Option<Vec<f64>>,
    /// Tests take turns, since the count of live bytes and injected failures belong to the process.
    _turn: MutexGuard<'static, ()>,
}

/// Runs `test` with memory in place and through pinned buffers, or says that there is no device.
pub fn in_both_modes(test: impl Fn(&mut Rig)) {
    for always_stage in [false, true] {
        let Some(mut rig) = Rig::new() else { return };
        rig.settings.always_stage = always_stage;
        test(&mut rig);
    }
}

pub fn buffer(id: u32) -> A {
    A::Buffer(BufferId(id))
}

pub fn stage(kernel: &str, arguments: &[A]) -> Stage {
    on_grid(WORKERS, kernel, arguments)
}

pub fn on_grid(grid: Grid, kernel: &str, arguments: &[A]) -> Stage {
    let source = include_str!("kernels.cl").replace(&format!("void {kernel}("), &format!("void {KERNEL_NAME}("));
    of_source(grid, &source, arguments)
}

pub fn of_source(grid: Grid, source: &str, arguments: &[A]) -> Stage {
    let (code, arguments) =
        (Code::OpenCl { source: source.into(), resumable: None }, [&[A::ItemCount], arguments].concat());
    Stage::Kernel(Kernel { code, grid, arguments, instructions: Instructions::known(1.0) })
}

pub fn launch(items: usize, buffers: Vec<Buffer>, stages: Vec<Stage>) -> Launch {
    Launch {
        endings: None,
        seconds: 1e-3,
        roundings: Some(compiler::launch::Roundings { orders: Vec::new() }),
        items: items as u64,
        buffers,
        stages,
        outcome: Outcome::Encoded { starts: BufferId(0), has_steps: false },
        sites: 3,
        scratch_integers: 0,
        scratch_doubles: 4,
        strings: Vec::new(),
        objects: Vec::new(),
    }
}

pub fn integer_columns(width: u64) -> Buffer {
    Buffer::Sliced { object: OBJECT, element: Element::Integer, width, slicing: Slicing::Columns }
}

pub fn integers(values: &[i32]) -> Data<'_> {
    Data::Input { values: Input::Integers(values), rows: 0 }
}

pub fn blank<T>(values: &mut [T]) -> &mut [MaybeUninit<T>] {
    // SAFETY: the layouts agree, and the runtime writes only initialised bytes.
    unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), values.len()) }
}

impl Rig {
    pub fn new() -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        static TWO_DEVICES: Once = Once::new();
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: no driver is loaded yet, and the other threads reach the environment only through std's lock.
        TWO_DEVICES.call_once(|| unsafe { std::env::set_var("POCL_DEVICES", "pthread pthread") });
        let mut runtime = Runtime::default();
        let device = runtime.inventory().and_then(|inventory| inventory.choose(&Choice::Best));
        let device = device.inspect_err(|error| eprintln!("skipped: {error}")).ok()?;
        Some(Self { runtime, devices: vec![device], settings: Settings::default(), shares: None, _turn: turn })
    }

    pub fn run(&mut self, launch: &Launch, job: Job, interrupted: &mut dyn FnMut() -> bool) -> Result<Run> {
        let assignments: Vec<_> =
            self.devices.iter().map(|&device| Assignment { device: DeviceId::Driver(device), launch }).collect();
        let mut job = job;
        job.shares = self.shares.as_deref();
        self.runtime.run(&assignments, job, &self.settings, interrupted)
    }

    pub fn run_data(&mut self, launch: &Launch, data: Vec<Data>) -> Result<Run> {
        self.run(launch, Job { data, ..Job::default() }, &mut || false)
    }

    pub fn weigh_rows(&mut self, items: usize, width: usize) -> Result<Run> {
        self.weigh_rows_of(items, width, |index| (index % 1009) as f64)
    }

    /// Weighted sums of the rows of a matrix that has three more rows than items. Checks the answer.
    pub fn weigh_rows_of(&mut self, items: usize, width: usize, element: impl Fn(usize) -> f64) -> Result<Run> {
        let rows = items + 3;
        let matrix: Vec<f64> = (0..rows * width).map(element).collect();
        let weights: Vec<i32> = (0..width as i32).map(|k| k % 7 + 1).collect();
        let buffers = vec![
            Buffer::Sliced { object: OBJECT, element: Element::Double, width: width as u64, slicing: Slicing::Rows },
            Buffer::Shared { object: OBJECT, element: Element::Integer },
            Buffer::Output { element: Element::Double, width: 1 },
        ];
        let arguments =
            [A::FirstItem, buffer(0), A::Pitch(BufferId(0)), A::Integer(width as i32), buffer(1), buffer(2)];
        let mut sums = vec![-1.0; items];
        let data = vec![
            Data::Input { values: Input::Doubles(&matrix), rows: rows as u64 },
            integers(&weights),
            Data::Output(Output::Doubles(blank(&mut sums))),
        ];
        let run = self.run_data(&launch(items, buffers, vec![stage("weigh_rows", &arguments)]), data)?;
        for (item, sum) in sums.into_iter().enumerate() {
            let expected: f64 = (0..width).map(|k| matrix[item + k * rows] * f64::from(weights[k])).sum();
            assert_eq!(sum, expected + item as f64, "item {item}");
        }
        Ok(run)
    }

    /// Results of the given lengths, through scratch and the heap. Checks the answer.
    pub fn count_up(&mut self, lengths: &[i32]) -> Result<Run> {
        let buffers = vec![integer_columns(1), Buffer::Output { element: Element::Integer, width: 1 }];
        let (scratch, capacity) = (A::Scratch(Element::Double), A::ScratchCapacity(Element::Double));
        let arguments = [A::FirstItem, buffer(0), scratch, capacity, A::Heap, A::HeapCapacity, A::Report, buffer(1)];
        let mut starts = vec![-1; lengths.len()];
        let data = vec![integers(lengths), Data::Output(Output::Integers(blank(&mut starts)))];
        let run = self.run_data(&launch(lengths.len(), buffers, vec![stage("count_up", &arguments)]), data)?;
        for (item, (&start, &length)) in (0..).zip(starts.iter().zip(lengths)) {
            let heap = run.heaps.iter().rfind(|heap| heap.first_item <= item).unwrap();
            let values = &heap.values[start as usize..][..length as usize];
            assert!((item..).zip(values).all(|(expected, &value)| value == expected as f64), "item {item}");
        }
        Ok(run)
    }

    pub fn obey(&mut self, orders: &[i32], interrupted: &mut dyn FnMut() -> bool) -> Result<Run> {
        let stages = vec![stage("obey", &[buffer(0), A::Report, A::Status])];
        let job = Job { data: vec![integers(orders)], voiding_sites: &[2], ..Job::default() };
        self.run(&launch(orders.len(), vec![integer_columns(1)], stages), job, interrupted)
    }
}
