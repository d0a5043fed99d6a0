//! Moving a gpuMatrix's values between the host and its device.

use crate::fault::Fault;
use crate::memory::{allocating, host_vector, on_device};
use crate::r::{HostCopy, Matrix, MatrixVector, Object, Place, Type};
use compiler::launch::Element;
use runtime::{DeviceId, Error, Format, Resident};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use xxhash_rust::xxh3::xxh3_64;

pub const CLASS: &str = "gpuMatrix";

pub(super) fn r_type(format: Format) -> Type {
    match format.element.widened() {
        Element::Double => Type::REALSXP,
        Element::Integer if format.is_logical => Type::LGLSXP,
        Element::Integer => Type::INTSXP,
    }
}

impl MatrixVector {
    pub(super) fn at(format: Format, len: usize, place: Place) -> Self {
        let copy = Cell::new(HostCopy::Stale);
        Self::new(r_type(format), Matrix { format, len, place: RefCell::new(place), copy, peeks: Cell::new(0) })
    }

    pub fn of(resident: Rc<Resident>) -> Self {
        Self::at(resident.format, resident.len, Place::Device(resident))
    }

    pub fn device(&self) -> Option<DeviceId> {
        match &*self.place.borrow() {
            Place::Device(resident) => Some(resident.device()),
            Place::Stored(_) => None,
        }
    }

    pub(super) fn is_edited(&self) -> bool {
        let HostCopy::Fetched { hash, is_lent: true } = self.copy.get() else { return false };
        let is_lent = xxh3_64(self.host_copy().bytes()) != hash;
        self.copy.set(HostCopy::Fetched { hash, is_lent });
        is_lent
    }

    /// With no attributes.
    pub fn duplicate(&self) -> Self {
        let place = self.place.borrow().clone();
        let duplicate = Self::at(self.format, self.len, place);
        if let lent @ HostCopy::Fetched { is_lent: true, .. } = self.copy.get() {
            duplicate.set_host_copy(&self.host_copy().duplicate());
            duplicate.copy.set(lent);
        }
        duplicate
    }

    /// As an ordinary vector, edits included.
    pub(super) fn values(&self) -> Result<Object, Fault> {
        if let HostCopy::Fetched { .. } = self.copy.get() {
            return Ok(self.host_copy().duplicate());
        }
        let mut values = host_vector(r_type(self.format), self.len)?;
        self.fetch(&mut values).map(|()| values)
    }

    /// An earlier copy is filled again, since R may still point into it.
    pub(super) fn fill_host_copy(&self) -> Result<(), Fault> {
        let earlier = Some(self.host_copy()).filter(|copy| !copy.is_null());
        let mut copy = earlier.map_or_else(|| host_vector(r_type(self.format), self.len), Ok)?;
        self.fetch(&mut copy)?;
        self.set_host_copy(&copy);
        self.copy.set(HostCopy::Fetched { hash: xxh3_64(copy.bytes()), is_lent: false });
        Ok(())
    }

    fn fetch(&self, to: &mut Object) -> Result<(), Fault> {
        let (mut to, place) = (to.as_output(), self.place.borrow().clone());
        match place {
            Place::Device(resident) => on_device(resident.device(), |device| device.download(&resident, to))?,
            Place::Stored(bytes) => self.format.decode(&bytes, &mut to, 0),
        }
        Ok(())
    }

    /// As a raw vector, edits included.
    pub(super) fn bytes(&self) -> Result<Object, Fault> {
        let place = self.place.borrow().clone();
        match place {
            _ if self.is_edited() => {
                let bytes = self.format.encode(self.host_copy().as_input(), 0..self.len).map_err(Error::Misfit)?;
                Ok(Object::from_bytes(&bytes))
            }
            Place::Stored(bytes) => Ok(Object::from_bytes(&bytes)),
            Place::Device(resident) => {
                let mut bytes = host_vector(Type::RAWSXP, resident.bytes())?;
                let to = bytes.bytes_to_fill();
                on_device(resident.device(), |device| device.download_bytes(&resident, to)).map(|()| bytes)
            }
        }
    }

    /// The values on their device, or on `device` if they have none yet; and the bytes that it took to bring them there.
    pub fn send(&self, device: DeviceId, settings: &runtime::Settings) -> Result<(Rc<Resident>, u64), Fault> {
        let (device, place) = (self.device().unwrap_or(device), self.place.borrow().clone());
        let sent = match place {
            _ if self.is_edited() => {
                let copy = self.host_copy();
                let values = copy.as_input();
                allocating(device, settings, |device| device.upload(self.format, values))?
            }
            Place::Stored(bytes) => allocating(device, settings, |device| device.upload_bytes(self.format, &bytes))?,
            Place::Device(resident) => return Ok((resident, 0)),
        };
        let bytes = sent.bytes() as u64;
        self.replace(sent.clone());
        Ok((sent, bytes))
    }

    /// Gives the values memory that no duplicate shares, for a user's kernel to change.
    pub(super) fn unshare(&self, device: DeviceId, settings: &runtime::Settings) -> Result<(), Fault> {
        const OWN_REFERENCES: usize = 2;
        let (mut resident, _) = self.send(device, settings)?;
        if Rc::strong_count(&resident) > OWN_REFERENCES {
            resident = allocating(resident.device(), settings, |device| device.duplicate(&resident))?;
        }
        self.replace(resident);
        Ok(())
    }

    fn replace(&self, resident: Rc<Resident>) {
        self.place.replace(Place::Device(resident));
        self.copy.set(HostCopy::Stale);
    }
}
