//! Which device a caller wants.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// The best GPU with doubles, else a CPU.
    #[default]
    Best,
    Gpu,
    Cpu,
    /// Counted from 0.
    Index(usize),
    /// A regular expression, sought in the names of the device and its platform, whatever their case.
    Pattern(String),
}

/// Ends the sentence "there is no device".
impl fmt::Display for Choice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Best => Ok(()),
            Self::Gpu => formatter.write_str(" that is a GPU"),
            Self::Cpu => formatter.write_str(" that is a CPU"),
            Self::Index(index) => write!(formatter, " with the number {}", index.saturating_add(1)),
            Self::Pattern(pattern) => write!(formatter, " whose name matches \"{pattern}\""),
        }
    }
}
