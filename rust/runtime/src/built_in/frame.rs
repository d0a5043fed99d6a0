//! A thread's frame for one kernel, through which it calls that kernel.

use super::programs::Program;
use crate::room::Room;
use crate::{Allocation, Result};
use compiler::launch::NativeKernel;

pub(super) struct Frame<'a> {
    program: &'a Program,
    words: Room,
}

impl<'a> Frame<'a> {
    pub fn new(program: &'a Program) -> Result<Self> {
        let kernel = &program.kernel;
        let mut room = Room::new(Allocation::Bookkeeping, 8 * kernel.words as u64)?;
        let words = room.values_mut::<u64>(kernel.words);
        let links = (kernel.links..).zip(program.codes.iter().map(|code| code.entry as usize as u64));
        links.chain(kernel.presets.iter().copied()).for_each(|(at, word)| words[at] = word);
        Ok(Frame { program, words: room })
    }

    /// Runs the group at these coordinates.
    ///
    /// # Safety
    /// The arguments must be those of the program's launch, and what the kernel writes through them its alone.
    pub unsafe fn call(&mut self, [group, row]: [u64; 2], arguments: impl Iterator<Item = u64>) {
        let words = self.words.values_mut::<u64>(self.program.kernel.links);
        (words[NativeKernel::GROUP], words[NativeKernel::ROW]) = (group, row);
        words[NativeKernel::ARGUMENTS..].iter_mut().zip(arguments).for_each(|(word, argument)| *word = argument);
        // SAFETY: the frame is laid out as the kernel asks, and the caller vouches for the rest.
        unsafe { (self.program.codes[0].entry)(self.words.start().cast()) };
    }
}
