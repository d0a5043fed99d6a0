//! R's options that change which conditions an item raises. Each is part of a plan's key, so none needs a match rule.

use super::context::Setup;

#[derive(Clone, Copy)]
pub enum ROption {
    WarningsAreErrors,
    WarnsOfPartialArguments,
    WarnsOfPartialAttributes,
    WarnsOfPartialFields,
    WarnsOfGrowth,
    PrintsErrors,
}

impl Setup<'_> {
    pub fn is_on(&self, option: ROption) -> bool {
        let (name, least) = match option {
            ROption::WarningsAreErrors => ("warn", 2),
            ROption::WarnsOfPartialArguments => ("warnPartialMatchArgs", 1),
            ROption::WarnsOfPartialAttributes => ("warnPartialMatchAttr", 1),
            ROption::WarnsOfPartialFields => ("warnPartialMatchDollar", 1),
            ROption::WarnsOfGrowth => ("check.bounds", 1),
            ROption::PrintsErrors => ("show.error.messages", 1),
        };
        self.holds(".is_option_at_least", [self.string_object(name), self.integer_object(least)])
    }
}
