//! Where each buffer of a job lies.

use crate::numbers::element_bytes;
use crate::operands::{Operand, Role};
use crate::room::Room;
use crate::{Allocation, Output, Resident, Result};
use compiler::launch::{BufferId, Element, Slicing};

/// A kernel may read the first element of a buffer that is empty.
static NOTHING: [u64; 8] = [0; 8];

pub(super) enum Place {
    /// In the job's memory, or in a widened copy of a resident value. `step` is the bytes from one item to the next.
    Given { start: usize, step: u64, pitch: u64, _widened: Option<Room> },
    /// Each thread has room for its chunk's part.
    Own { item_bytes: u64 },
}

impl Place {
    pub fn of(id: BufferId, operand: &Operand) -> Result<Place> {
        let item_bytes = operand.item_bytes;
        let given = |bytes: &[u8], step: u64, pitch: u64| match bytes.is_empty() {
            true => Place::Given { start: NOTHING.as_ptr() as usize, step: 0, pitch: 0, _widened: None },
            false => Place::Given { start: bytes.as_ptr() as usize, step, pitch, _widened: None },
        };
        Ok(match operand.role {
            Role::Shared(bytes) => given(bytes, 0, 0),
            Role::Columns(bytes) => given(bytes, item_bytes, 0),
            Role::Rows { bytes, rows, element_bytes } => given(bytes, element_bytes as u64, rows as u64),
            Role::Output(ref sink) if item_bytes > 0 => {
                Place::Given { start: sink.address(), step: item_bytes, pitch: 0, _widened: None }
            }
            Role::Temporary | Role::Codes(_) | Role::Output(_) => Place::Own { item_bytes },
            Role::SharedResident(resident) => of_resident(id, resident, 0, 0)?,
            Role::SlicedResident { resident, slicing: Slicing::Rows, rows } if resident.len > 0 => {
                of_resident(id, resident, element_bytes(resident.format.element.widened()), rows)?
            }
            Role::SlicedResident { resident, .. } => of_resident(id, resident, item_bytes, 0)?,
            Role::Kept(resident) => as_it_lies(resident, item_bytes, 0),
        })
    }
}

fn as_it_lies(resident: &Resident, step: u64, pitch: u64) -> Place {
    Place::Given { start: resident.in_host_memory().start() as usize, step, pitch, _widened: None }
}

fn of_resident(id: BufferId, resident: &Resident, step: u64, pitch: u64) -> Result<Place> {
    let (format, stored) = (resident.format, resident.in_host_memory());
    if format.is_native() {
        return Ok(as_it_lies(resident, step, pitch));
    }
    let element = format.element.widened();
    let room = Room::new(Allocation::Buffer(id), resident.len as u64 * element_bytes(element))?;
    // SAFETY: the room has that many elements, and nothing else has it yet.
    let mut widened = unsafe {
        match element {
            Element::Integer => Output::Integers(std::slice::from_raw_parts_mut(room.start().cast(), resident.len)),
            Element::Double => Output::Doubles(std::slice::from_raw_parts_mut(room.start().cast(), resident.len)),
        }
    };
    format.decode(stored.values(resident.bytes()), &mut widened, 0);
    Ok(Place::Given { start: room.start() as usize, step, pitch, _widened: Some(room) })
}
