//! How far each routine can be from R's function. docs/accuracy.md has the measurements.

use super::{Builder, ValueId};
use crate::routines::Routine;

#[derive(Clone, Copy, PartialEq)]
pub enum Accuracy {
    /// R's to the bit.
    Exact,
    /// R's to the bit, and constant between jumps.
    Step,
    /// Within this share of the result.
    Relative(f64),
    /// The same, but exact where whole numbers give a whole number.
    ExactIfWhole(f64),
    /// Within this share of the result, or of 1 if that is more.
    Absolute(f64),
    /// Within a last digit, and exact where the result is a double.
    Power,
}

const OF_CLOSED_FORMS: f64 = 1024.0 * f64::EPSILON;
const OF_SERIES: f64 = 16384.0 * f64::EPSILON;
/// R's own densities and quantiles lose digits, and are left to R only past this.
const BEFORE_REPLAY: f64 = 1e-9;

impl Routine {
    /// The first letter of a distribution's function, and its family.
    fn distribution(self) -> Option<(&'static str, &'static str)> {
        let (letter, family) = self.name().strip_prefix("r_")?.split_at(1);
        ["d", "p", "q"].iter().all(|it| Routine::find(&format!("r_{it}{family}")).is_some()).then_some((letter, family))
    }

    pub fn is_density(self) -> bool {
        matches!(self.distribution(), Some(("d", _)))
    }

    pub fn is_distribution_function(self) -> bool {
        matches!(self.distribution(), Some(("p", _)))
    }

    /// For rounding and its kin, the step function whose jumps are this one's.
    pub fn jumps_with(self) -> Option<Routine> {
        match self.name() {
            "r_round" | "r_signif" | "r_floor_divide" => Some(self),
            "r_modulo" => Some(Routine::named("r_floor_divide")),
            _ => None,
        }
    }

    /// Pairs of numbers by whose order a generator picks its method, and so all its draws.
    pub fn switches(self, ir: &Builder, parameters: &[ValueId]) -> Vec<[ValueId; 2]> {
        match (self.name(), parameters) {
            ("r_rpois", &[mean]) => vec![[mean, ir.of(10.0)]],
            ("r_rbinom", &[size, p]) => vec![[p, ir.of(0.5)], [ir.mul(size, ir.min(p, ir.sub(1.0, p))), ir.of(30.0)]],
            ("r_rgamma", &[shape, _]) => vec![[shape, ir.of(1.0)]],
            ("r_rbeta", &[a, b]) => vec![[a, b], [ir.min(a, b), ir.of(1.0)]],
            _ => vec![],
        }
    }

    /// Whether it gives exactly a half at its location, which is its second parameter.
    pub fn is_half_at_location(self) -> bool {
        matches!(self.distribution(), Some(("p", "norm" | "logis" | "cauchy")))
    }

    pub fn accuracy(self) -> Accuracy {
        match (self.name(), self.distribution()) {
            ("r_runif" | "r_modulo" | "r_dunif", _) => Accuracy::Exact,
            ("r_round" | "r_signif" | "r_floor_divide" | "r_index" | "r_place", _)
            | (_, Some(("q" | "r", "binom" | "pois" | "geom" | "nbinom" | "nbinom_mu" | "hyper"))) => Accuracy::Step,
            ("r_power", _) => Accuracy::Power,
            ("r_gamma" | "r_choose", _) => Accuracy::ExactIfWhole(OF_SERIES),
            ("r_cospi" | "r_sinpi" | "r_tanpi", _) => Accuracy::Relative(16.0 * f64::EPSILON),
            ("r_lgamma" | "r_digamma" | "r_lbeta" | "r_lchoose", _) => Accuracy::Absolute(OF_SERIES),
            (_, Some((_, "norm" | "lnorm" | "exp" | "logis" | "cauchy" | "weibull" | "unif"))) => {
                Accuracy::Relative(OF_CLOSED_FORMS)
            }
            (_, Some(("d" | "q", _))) => Accuracy::Relative(BEFORE_REPLAY),
            _ => Accuracy::Relative(OF_SERIES),
        }
    }
}
