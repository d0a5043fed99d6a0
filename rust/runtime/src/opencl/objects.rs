//! Owned OpenCL objects. Those of opencl3 panic when a release fails, so these sit on cl3, the layer beneath it.

use super::build_log;
use super::calls::{RESETS, call, look};
use super::process::is_forked;
use crate::{Error, Result};
use cl3::command_queue as queue;
use cl3::info_type::InfoType;
use cl3::{context, event, kernel, memory, program};
use opencl3::device::Device;
use opencl3::error_codes::CL_BUILD_PROGRAM_FAILURE;
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};
use std::ffi::{CStr, c_void};
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Thread};
use std::time::Duration;

static LIVE_BYTES: AtomicU64 = AtomicU64::new(0);

/// The bytes of all the device buffers that exist now, pooled ones included. Pinned and lent memory is the host's.
pub fn live_device_bytes() -> u64 {
    LIVE_BYTES.load(Relaxed)
}

type Release = unsafe fn(*mut c_void) -> std::result::Result<(), i32>;

/// One reference to a live object. The driver keeps the object for as long as queued commands need it.
struct Owned {
    raw: *mut c_void,
    release: Release,
}

// SAFETY: OpenCL calls are thread-safe, but for setting a kernel's arguments, which takes `&mut Kernel`.
unsafe impl Send for Owned {}
// SAFETY: as for `Send`.
unsafe impl Sync for Owned {}

impl Owned {
    fn new(
        name: &'static str,
        release: Release,
        create: impl FnOnce() -> std::result::Result<*mut c_void, i32>,
    ) -> Result<Self> {
        Ok(Self { raw: call(name, create)?, release })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // Releasing it in the child of a fork may wait for threads that only the parent has.
        if !is_forked() {
            // SAFETY: this is our reference, and it is released once.
            let _ = unsafe { (self.release)(self.raw) };
        }
    }
}

#[derive(Clone)]
pub(crate) struct Context {
    owned: Arc<Owned>,
    device: Device,
    is_cpu: bool,
    resets: u32,
}

impl Context {
    pub fn new(device: Device, is_cpu: bool) -> Result<Self> {
        let create = || context::create_context(&[device.id()], null(), None, null_mut());
        let owned = Arc::new(Owned::new("clCreateContext", context::release_context, create)?);
        Ok(Self { owned, device, is_cpu, resets: RESETS.load(Relaxed) })
    }

    /// Whether the device still runs its commands. After a reset it does not.
    pub fn works(&self) -> bool {
        let fill = || self.queue(false)?.zero(&self.allocate(8)?)?.wait();
        self.resets == RESETS.load(Relaxed) && (fill().is_ok() || fill().is_ok())
    }

    /// An in-order queue. Only the events of a `timed` one know their `seconds`.
    pub fn queue(&self, timed: bool) -> Result<Queue> {
        let properties = if timed { queue::CL_QUEUE_PROFILING_ENABLE } else { 0 };
        // SAFETY: the device is this context's.
        let create = || unsafe { queue::create_command_queue(self.owned.raw, self.device.id(), properties) };
        let owned = Arc::new(Owned::new("clCreateCommandQueue", queue::release_command_queue, create)?);
        Ok(Queue { owned, is_on_cpu: self.is_cpu })
    }

    pub fn allocate(&self, bytes: usize) -> Result<Memory> {
        // SAFETY: no host pointer is given.
        let owned = unsafe { self.buffer(memory::CL_MEM_READ_WRITE, null_mut(), bytes)? };
        LIVE_BYTES.fetch_add(bytes as u64, Relaxed);
        Ok(Memory { owned, bytes, counted: true })
    }

    pub fn allocate_copy(&self, contents: &[u8]) -> Result<Memory> {
        let (flags, bytes) = (memory::CL_MEM_READ_WRITE | memory::CL_MEM_COPY_HOST_PTR, contents.len());
        // SAFETY: the driver only reads `contents`, and before it returns.
        let owned = unsafe { self.buffer(flags, contents.as_ptr().cast_mut().cast(), bytes)? };
        LIVE_BYTES.fetch_add(bytes as u64, Relaxed);
        Ok(Memory { owned, bytes, counted: true })
    }

    /// A buffer that is the host's own memory.
    ///
    /// # Safety
    /// The memory must stay valid, and if `writable` be the device's alone, until the commands that use it have ended.
    pub unsafe fn wrap(&self, start: *const u8, bytes: usize, writable: bool) -> Result<Memory> {
        let access = if writable { memory::CL_MEM_READ_WRITE } else { memory::CL_MEM_READ_ONLY };
        // SAFETY: the caller vouches for the memory.
        let owned = unsafe { self.buffer(access | memory::CL_MEM_USE_HOST_PTR, start.cast_mut().cast(), bytes)? };
        Ok(Memory { owned, bytes, counted: false })
    }

    /// Host memory that the device can reach directly: a buffer that stays mapped, and that no kernel sees.
    pub fn pin(&self, queue: &Queue, bytes: usize) -> Result<Pinned> {
        // SAFETY: no host pointer is given.
        let owned =
            unsafe { self.buffer(memory::CL_MEM_READ_WRITE | memory::CL_MEM_ALLOC_HOST_PTR, null_mut(), bytes)? };
        let (access, mut start) = (memory::CL_MAP_READ | memory::CL_MAP_WRITE, null_mut());
        // SAFETY: the range is the whole buffer.
        queue.enqueue("clEnqueueMapBuffer", || unsafe {
            queue::enqueue_map_buffer(queue.owned.raw, owned.raw, CL_BLOCKING, access, 0, bytes, &mut start, 0, null())
        })?;
        Ok(Pinned { owned, queue: queue.clone(), start: start.cast() })
    }

    unsafe fn buffer(&self, flags: u64, host: *mut c_void, bytes: usize) -> Result<Owned> {
        // SAFETY: the caller vouches for `host`.
        let create = || unsafe { memory::create_buffer(self.owned.raw, flags, bytes, host) };
        Owned::new("clCreateBuffer", memory::release_mem_object, create)
    }

    pub fn build_source(&self, source: &str, options: &CStr) -> Result<Program> {
        let create = || program::create_program_with_source(self.owned.raw, &[source]);
        self.build(Owned::new("clCreateProgramWithSource", program::release_program, create)?, options)
    }

    /// # Safety
    /// `binary` must be all of what `Program::binary` gave with this driver. Drivers crash on less.
    pub unsafe fn build_binary(&self, binary: &[u8], options: &CStr) -> Result<Program> {
        // SAFETY: the device is this context's, and the caller vouches for the binary.
        let create = || unsafe { program::create_program_with_binary(self.owned.raw, &[self.device.id()], &[binary]) };
        self.build(Owned::new("clCreateProgramWithBinary", program::release_program, create)?, options)
    }

    fn build(&self, owned: Owned, options: &CStr) -> Result<Program> {
        let device = self.device.id();
        match call("clBuildProgram", || program::build_program(owned.raw, &[device], options, None, null_mut())) {
            Err(Error::Driver { code: CL_BUILD_PROGRAM_FAILURE, .. }) => {
                let log = || program::get_program_build_info(owned.raw, device, program::CL_PROGRAM_BUILD_LOG);
                Err(build_log::error(call("clGetProgramBuildInfo", log)?.into()))
            }
            outcome => outcome.map(|()| Program(Arc::new(owned))),
        }
    }
}

pub(crate) struct Memory {
    owned: Owned,
    pub bytes: usize,
    counted: bool,
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.counted {
            LIVE_BYTES.fetch_sub(self.bytes as u64, Relaxed);
        }
    }
}

pub(crate) struct Pinned {
    owned: Owned,
    queue: Queue,
    pub start: *mut u8,
}

// SAFETY: a mapping is plain memory, which any thread may use.
unsafe impl Send for Pinned {}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: `start` is this buffer's mapping. Its owner drains the queues before it drops it.
        let unmap = unsafe {
            queue::enqueue_unmap_mem_object(self.queue.owned.raw, self.owned.raw, self.start.cast(), 0, null())
        };
        self.queue.drain();
        drop(unmap.map(|raw| Owned { raw, release: event::release_event }));
    }
}

#[derive(Clone)]
pub(crate) struct Program(Arc<Owned>);

impl Program {
    pub fn kernel(&self, name: &CStr) -> Result<Kernel> {
        Owned::new("clCreateKernel", kernel::release_kernel, || kernel::create_kernel(self.0.raw, name)).map(Kernel)
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        // With no kernels, PoCL gives bytes that it never set.
        if self.info(program::CL_PROGRAM_NUM_KERNELS)?.to_size() == 0 {
            return Ok(Vec::new());
        }
        Ok(String::from(self.info(program::CL_PROGRAM_KERNEL_NAMES)?).split_terminator(';').map(String::from).collect())
    }

    pub fn binary(&self) -> Option<Vec<u8>> {
        self.info(program::CL_PROGRAM_BINARIES).ok()?.to_vec_vec_uchar().pop().filter(|binary| !binary.is_empty())
    }

    fn info(&self, which: u32) -> Result<InfoType> {
        call("clGetProgramInfo", || program::get_program_info(self.0.raw, which))
    }
}

pub(crate) struct Kernel(Owned);

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Int(i32),
    Long(i64),
    Double(f64),
    Pointer(&'a Memory),
    /// This many bytes of local memory.
    Local(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AddressSpace {
    /// Or constant.
    Global,
    Local,
    Private,
}

impl Kernel {
    /// One for each parameter. The program was built with `-cl-kernel-arg-info`.
    pub fn address_spaces(&self) -> Result<Vec<AddressSpace>> {
        let count = call("clGetKernelInfo", || kernel::get_kernel_info(self.0.raw, kernel::CL_KERNEL_NUM_ARGS))?;
        let space = |index| {
            let ask = || kernel::get_kernel_arg_info(self.0.raw, index, kernel::CL_KERNEL_ARG_ADDRESS_QUALIFIER);
            Ok(match call("clGetKernelArgInfo", ask)?.to_uint() {
                kernel::CL_KERNEL_ARG_ADDRESS_LOCAL => AddressSpace::Local,
                kernel::CL_KERNEL_ARG_ADDRESS_PRIVATE => AddressSpace::Private,
                _ => AddressSpace::Global,
            })
        };
        (0..count.to_uint()).map(space).collect()
    }

    pub fn set(&mut self, index: u32, value: Value) -> Result<()> {
        fn parts<T>(value: &T) -> (usize, *const c_void) {
            (size_of::<T>(), std::ptr::from_ref(value).cast())
        }
        let (bytes, pointer) = match &value {
            Value::Int(number) => parts(number),
            Value::Long(number) => parts(number),
            Value::Double(number) => parts(number),
            Value::Pointer(memory) => parts(&memory.owned.raw),
            Value::Local(bytes) => (*bytes, null()),
        };
        // SAFETY: `pointer` is null, or to `bytes` bytes of `value`, which the driver copies.
        call("clSetKernelArg", || unsafe { kernel::set_kernel_arg(self.0.raw, index, bytes, pointer) })
    }
}

/// No command blocks, and none need start before a `flush`.
#[derive(Clone)]
pub(crate) struct Queue {
    owned: Arc<Owned>,
    is_on_cpu: bool,
}

impl Queue {
    fn enqueue(
        &self,
        command: &'static str,
        enqueue: impl FnOnce() -> std::result::Result<*mut c_void, i32>,
    ) -> Result<Event> {
        Ok(Event { owned: Owned::new(command, event::release_event, enqueue)?, command, is_on_cpu: self.is_on_cpu })
    }

    /// # Safety
    /// `from` must hold `bytes` bytes, unchanged until the command has ended.
    pub unsafe fn write(&self, to: &Memory, offset: usize, from: *const u8, bytes: usize) -> Result<Event> {
        // SAFETY: the driver checks the buffer's range, and the caller vouches for the host's.
        self.enqueue("clEnqueueWriteBuffer", || unsafe {
            queue::enqueue_write_buffer(
                self.owned.raw,
                to.owned.raw,
                CL_NON_BLOCKING,
                offset,
                bytes,
                from.cast(),
                0,
                null(),
            )
        })
    }

    /// # Safety
    /// `to` must have room for `bytes` bytes, and be left alone until the command has ended.
    pub unsafe fn read(&self, from: &Memory, offset: usize, to: *mut u8, bytes: usize) -> Result<Event> {
        // SAFETY: the driver checks the buffer's range, and the caller vouches for the host's.
        self.enqueue("clEnqueueReadBuffer", || unsafe {
            queue::enqueue_read_buffer(
                self.owned.raw,
                from.owned.raw,
                CL_NON_BLOCKING,
                offset,
                bytes,
                to.cast(),
                0,
                null(),
            )
        })
    }

    /// Puts the first `bytes` of `from` at `offset` in `to`.
    pub fn copy(&self, from: &Memory, to: &Memory, offset: usize, bytes: usize) -> Result<Event> {
        // SAFETY: the driver checks both ranges.
        self.enqueue("clEnqueueCopyBuffer", || unsafe {
            queue::enqueue_copy_buffer(self.owned.raw, from.owned.raw, to.owned.raw, 0, offset, bytes, 0, null())
        })
    }

    /// The size of `memory` is a multiple of 8.
    pub fn zero(&self, memory: &Memory) -> Result<Event> {
        static ZERO: u64 = 0;
        // SAFETY: the pattern is a static of 8 bytes, and the range is the whole buffer.
        self.enqueue("clEnqueueFillBuffer", || unsafe {
            queue::enqueue_fill_buffer(
                self.owned.raw,
                memory.owned.raw,
                (&raw const ZERO).cast(),
                8,
                0,
                memory.bytes,
                0,
                null(),
            )
        })
    }

    /// An event that ends when all the commands so far have.
    pub fn mark(&self) -> Result<Event> {
        // SAFETY: the list is empty.
        self.enqueue("clEnqueueMarkerWithWaitList", || unsafe {
            queue::enqueue_marker_with_wait_list(self.owned.raw, 0, null())
        })
    }

    /// Holds later commands back until an event of another queue, which has been flushed.
    pub fn follow(&self, other: &Event) -> Result<Event> {
        // SAFETY: the list is one live event.
        self.enqueue("clEnqueueBarrierWithWaitList", || unsafe {
            queue::enqueue_barrier_with_wait_list(self.owned.raw, 1, &other.owned.raw)
        })
    }

    /// # Safety
    /// The kernel's buffers must be alive, and it must stay within them on this range.
    pub unsafe fn launch<const N: usize>(
        &self,
        kernel: &Kernel,
        global: [usize; N],
        local: [usize; N],
    ) -> Result<Event> {
        let (global, local) = (global.as_ptr(), local.as_ptr());
        // SAFETY: both arrays have `N` sizes, and the caller vouches for the kernel.
        self.enqueue("clEnqueueNDRangeKernel", || unsafe {
            queue::enqueue_nd_range_kernel(self.owned.raw, kernel.0.raw, N as u32, null(), global, local, 0, null())
        })
    }

    pub fn flush(&self) -> Result<()> {
        call("clFlush", || queue::flush(self.owned.raw))
    }

    /// Blocks until every command has ended, well or not.
    pub fn drain(&self) {
        let _ = queue::finish(self.owned.raw);
    }
}

pub(crate) struct Event {
    owned: Owned,
    command: &'static str,
    pub is_on_cpu: bool,
}

impl Event {
    pub fn has_ended(&self) -> Result<bool> {
        let status = || event::get_event_info(self.owned.raw, event::CL_EVENT_COMMAND_EXECUTION_STATUS);
        match look("clGetEventInfo", status)?.to_int() {
            code if code < 0 => Err(Error::Driver { call: self.command, code }),
            status => Ok(status == event::CL_COMPLETE),
        }
    }

    /// Unlike a look at the status, this obliges the driver to make the command's writes visible.
    pub fn wait(&self) -> Result<()> {
        call("clWaitForEvents", || event::wait_for_events(&[self.owned.raw]))
    }

    pub fn unpark_this_thread_at_end(&self) -> Result<()> {
        extern "C" fn unpark(_event: *mut c_void, _status: i32, thread: *mut c_void) {
            // SAFETY: this is the box from below, and the driver calls back once.
            unsafe { Box::from_raw(thread.cast::<Thread>()) }.unpark();
        }
        look("clSetEventCallback", || {
            let thread = Box::into_raw(Box::new(thread::current()));
            event::set_event_callback(self.owned.raw, event::CL_COMPLETE, unpark, thread.cast())
        })
    }

    /// When the device worked on a command that has ended, by its own clock.
    pub fn times(&self) -> Result<Range<Duration>> {
        // NVIDIA's driver may tell of a later command's end before it has noted this one's.
        self.wait()?;
        let time = |moment| {
            let ask = || event::get_event_profiling_info(self.owned.raw, moment);
            call("clGetEventProfilingInfo", ask).map(|it| Duration::from_nanos(it.to_ulong()))
        };
        Ok(time(event::CL_PROFILING_COMMAND_START)?..time(event::CL_PROFILING_COMMAND_END)?)
    }
}
