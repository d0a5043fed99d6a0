//! Large inputs of few different values, which travel as a palette's codes and are decoded on the device.

use super::state::Pipeline;
use crate::copy::{Source, WORD_BYTES};
use crate::numbers::bytes_of;
use crate::opencl::objects::{Memory, Value};
use crate::palette::Palette;
use crate::tuning::MIN_CODED_BYTES;
use crate::{Allocation, Result};

impl Pipeline<'_, '_> {
    /// Says whether it has filled `to`.
    pub(super) fn send_coded(&mut self, mailbox: usize, from: Source, to: &Memory) -> Result<bool> {
        // The codes lie outside the layout, in the memory that it leaves free.
        let has_room = self.work.settings.memory_cap.is_none() && from.bytes() as u64 <= self.limits.total_bytes / 8;
        let is_worth_trying = has_room && from.bytes() >= MIN_CODED_BYTES && !self.has_palette_missed;
        let Some(palette) = is_worth_trying.then(|| Palette::guess(from)).flatten() else { return Ok(false) };
        self.staging.wants_decoder = true;
        let Some(decoder) = &self.programs.decoder else { return Ok(false) };

        let (count, table) = (from.bytes() / WORD_BYTES, Source::whole(bytes_of(&palette.words)));
        let [codes, words] = [count, table.bytes()].map(|bytes| self.take(Allocation::Bookkeeping, bytes as u64));
        let (codes, words) = (codes?, words?);
        self.upload(count, &|first, room| palette.encode(from, first, room), &codes)?;
        self.run.costs.bytes_sent += count as u64;
        self.has_palette_missed = palette.has_missed();
        if !self.has_palette_missed {
            self.send(mailbox, table, &words)?;
            self.follow_uploads()?;
            let values =
                [Value::Pointer(&codes), Value::Pointer(&words), Value::Long(count as i64), Value::Pointer(to)];
            // SAFETY: there are `count` codes and a word for every code, and `to` was taken for what they stand for.
            unsafe { self.launch_on_elements(decoder, "decode", &values, count)? };
        }
        self.leases.extend([codes, words]);
        Ok(!self.has_palette_missed)
    }
}
