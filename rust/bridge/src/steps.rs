//! Steps in R, which the runtime asks for between two kernels.

use crate::host::RHost;
use crate::package::Package;
use crate::r::{Object, jump};
use runtime::{Error, Request};
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

/// A second plan costs more than the replay of one item in this many.
const RARE: u64 = 100;

pub fn are_worth_a_plan(wanting: u64, items: u64) -> bool {
    wanting * RARE > items
}

/// The steps of one launch.
pub struct Steps<'a, 'h> {
    package: &'a Package,
    host: &'a RefCell<&'h mut RHost>,
    /// In rising order. Other items have their values already, and get no answer.
    wanting: &'a [u64],
    /// Those of the steps that R took.
    pub sites: RefCell<BTreeSet<usize>>,
    pub seconds: Cell<f64>,
}

impl<'a, 'h> Steps<'a, 'h> {
    pub fn new(package: &'a Package, host: &'a RefCell<&'h mut RHost>, wanting: &'a [u64]) -> Self {
        Self { package, host, wanting, sites: RefCell::default(), seconds: Cell::new(0.0) }
    }

    pub fn take(&self, request: &Request) -> runtime::Result<Vec<Option<Vec<f64>>>> {
        let start = Instant::now();
        let replies = catch_unwind(AssertUnwindSafe(|| self.replies(request)));
        self.seconds.set(self.seconds.get() + start.elapsed().as_secs_f64());
        // If R wants to leave, the runtime winds the launch up in its own way first.
        replies.map_err(|panic| if jump::is_paused() { Error::Interrupted } else { resume_unwind(panic) })
    }

    fn replies(&self, Request { step, items, arguments }: &Request) -> Vec<Option<Vec<f64>>> {
        let mut replies = vec![None; items.len()];
        let places: Vec<_> = (0..items.len()).filter(|&at| self.wanting.binary_search(&items[at]).is_ok()).collect();
        if places.is_empty() {
            return replies;
        }
        self.sites.borrow_mut().insert(step.site);
        let of_item = |&at: &usize| {
            let mut rest = arguments[at].iter().copied();
            Object::list(step.arguments.iter().map(|&length| Object::from_doubles(rest.by_ref().take(length))))
        };
        let (arguments, length) = (Object::list(places.iter().map(of_item)), step.results.iter().sum());
        let function = self.host.borrow().object(step.function).clone();
        let results = self.package.helper("take_step", &[&function, &arguments]);
        for (at, results) in places.into_iter().zip(results.elements()) {
            replies[at] = (!results.is_null() && results.len() == length).then(|| results.doubles().to_vec());
        }
        replies
    }
}
