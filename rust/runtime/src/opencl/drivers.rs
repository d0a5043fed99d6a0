//! The drivers' devices, each found and opened when it is first wanted, and off the caller's thread.

use super::home::Home;
use super::session::Session;
use super::{discovery, process};
use crate::errand::{Errand, Patience};
use crate::{Choice, Error, Inventory, Result, Usage};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub(crate) struct Drivers {
    discovery: Option<Errand<Inventory>>,
    inventory: Option<Result<Inventory>>,
    /// By their place in the inventory.
    devices: BTreeMap<usize, Device>,
    /// No more calls ask for help then.
    pub has_failed_to_help: bool,
}

#[derive(Default)]
struct Device {
    opening: Option<Errand<Session>>,
    session: Option<Session>,
    /// Its session and its resident values keep it alive.
    home: Weak<Home>,
}

impl Drivers {
    pub fn are_usable(&self) -> bool {
        !process::is_forked()
    }

    /// `None` while they are being looked for.
    pub fn inventory(&mut self, patience: Patience) -> Result<Option<&Inventory>> {
        if self.inventory.as_ref().is_none_or(|it| matches!(it, Err(Error::Driver { .. }))) {
            if !self.are_usable() {
                return Err(Error::Forked);
            } else if self.discovery.is_none() {
                self.discovery = Some(process::errand(discovery::run)?);
            }
            self.inventory = self.discovery.as_ref().map_or(Ok(None), |errand| errand.outcome(patience))?;
            self.discovery.take_if(|_| self.inventory.is_some());
        }
        self.inventory.as_ref().map(|it| it.as_ref().map_err(Error::clone)).transpose()
    }

    /// `None` while the device is being opened.
    pub fn take_session(&mut self, index: usize, mut patience: Patience) -> Result<Option<Session>> {
        if !self.are_usable() {
            return Err(Error::Forked);
        } else if let Some(session) = self.devices.get_mut(&index).and_then(|device| device.session.take()) {
            return Ok(Some(session));
        }
        let Some(inventory) = self.inventory(patience.as_deref_mut())? else { return Ok(None) };
        let info = inventory.devices.get(index).cloned().ok_or(Error::NoDevice { wanted: Choice::Index(index) })?;
        let device = self.devices.entry(index).or_default();
        let opening = match &mut device.opening {
            Some(opening) => opening,
            vacant => {
                let earlier = device.home.upgrade();
                vacant.insert(process::errand_on(&info, move |info| {
                    match earlier.filter(|home| home.has_survived()) {
                        Some(home) => Session::open(info, home),
                        None => Session::open(info, Arc::new(Home::new(info, index)?)),
                    }
                })?)
            }
        };
        let Some(opened) = opening.outcome(patience)? else { return Ok(None) };
        device.opening = None;
        opened.inspect(|session| device.home = Arc::downgrade(&session.device.home)).map(Some)
    }

    /// After a driver has failed, the device may have been reset, so the next call opens it afresh.
    pub fn put_back<T>(&mut self, session: Session, outcome: &Result<T>) {
        if !matches!(outcome, Err(Error::Driver { .. })) {
            let device = self.devices.entry(session.index()).or_default();
            device.session = Some(session);
        }
    }

    pub fn usage(&self) -> impl Iterator<Item = (usize, Usage)> {
        let devices = self.devices.iter().filter(|_| self.are_usable());
        devices.filter_map(|(&index, device)| Some((index, device.home.upgrade()?.usage())))
    }

    pub fn release(&mut self) {
        for session in self.devices.values_mut().map(|device| device.session.take()) {
            if process::is_forked() {
                // Releasing it would wait for threads that only the parent has.
                std::mem::forget(session);
            }
        }
    }
}

impl Drop for Drivers {
    fn drop(&mut self) {
        // The count is the whole process's, so a runtime that never used a driver must not wait for it.
        if self.discovery.is_some() || self.inventory.is_some() {
            process::finish_errands();
        }
        self.release();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::waiting::Waiter;
    use std::time::Duration;

    #[test]
    fn a_runtime_with_no_driver_does_not_wait_for_the_builds_of_another() {
        let (sender, receiver) = std::sync::mpsc::channel();
        let build = process::errand(move || Ok(receiver.recv_timeout(Duration::from_secs(120)).is_ok()));
        drop(Drivers::default());
        _ = sender.send(());
        assert_eq!(build.and_then(|it| it.wait(&mut Waiter::new(|| false))), Ok(true));
    }
}
