//! A plan in words, for `gpuExplain()`.

use super::launching::Plan;
use crate::diagnostic::{Failure, Location};
use crate::host::{Description, Host, Query};
use crate::ir::{Event, Site, Source, ending};
use crate::kernel::lower::Access;
use crate::launch::{Slicing, Target};
use crate::parameter::Parameter;
use crate::passes::spread::Algebra;
use crate::rules::wording::{description_text, literal_text, object_name, parameter_name};
use crate::rules::{Binding, Rule};
use crate::stages::Stage;

/// What `gpuExplain()` prints, a line to each element.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    pub variables: Vec<String>,
    pub rules: Vec<String>,
    pub checks: Vec<String>,
    pub setup: Vec<String>,
    pub schedule: Vec<String>,
    pub replays: Vec<String>,
    pub array_ir: String,
    pub kernel_ir: String,
    pub source: String,
}

fn site_text((site, location): (&Site, &Option<Location>)) -> String {
    let place = location.as_ref().map_or(String::new(), |it| {
        format!("{}`{}`: ", it.line.map_or(String::new(), |line| format!("line {line}, ")), it.text)
    });
    let consequence = match site.event {
        Event::Replay | Event::Error => "R replays the item",
        Event::WantsStep => "R replays the item, or does this part of it",
        Event::Warning => "R replays one item for the warning",
        Event::Draw(_) => "the call takes a seed",
        Event::Last => "the call ends",
        Event::Broken(_) => "the function is compiled again",
    };
    format!("{place}{consequence} ({})", site.reason)
}

impl Plan {
    pub fn explain(&mut self, host: &mut dyn Host, binding: &Binding, target: &Target) -> Result<Explanation, Failure> {
        let (executable, _) = self.executable(host, binding, target)?;
        let locate = |site: &Site| binding.code_of(site).map(|(closure, node)| host.locate(closure, node));
        let locations: Vec<_> = self.sites.iter().map(locate).collect();
        let queries: rustc_hash::FxHashMap<_, _> = self.queries().collect();
        let query = |object| queries.get(&object).map(|&query| query.clone());
        let name_of = |object| object_name(object, &query, 3);
        let parameter = |parameter| match parameter {
            Parameter::Number(object, 0) if host.length(binding.handle(object)) > 1 => name_of(object) + "[1]",
            other => parameter_name(other, &query),
        };
        let mut explanation = Explanation {
            variables: self.variables.iter().map(|(name, held)| format!("{name}: {held}")).collect(),
            checks: self
                .checks
                .iter()
                .map(|(fails, site)| {
                    format!(
                        "{} fails where {}",
                        locations[*site].as_ref().map_or("FUN", |it| &it.text),
                        fails.describe(&parameter)
                    )
                })
                .collect(),
            replays: self
                .sites
                .iter()
                .zip(&locations)
                .filter(|it| !matches!(it.0.event, Event::Draw(_) | Event::Last))
                .map(site_text)
                .collect(),
            array_ir: executable.kernels().map(|stage| stage.program.to_string()).collect::<Vec<_>>().join("\n"),
            kernel_ir: executable.kernels().map(|stage| stage.kernel.to_string()).collect::<Vec<_>>().join("\n"),
            source: executable.source()?,
            ..Explanation::default()
        };
        for rule in &self.rules {
            match rule {
                Rule::Answers { object, query: Query::Call { .. }, .. } => explanation.setup.push(name_of(*object)),
                Rule::Answers {
                    query: Query::Variable { name, .. },
                    description: Description::Known { name: known },
                    ..
                } if name == known => {}
                Rule::Answers {
                    object, query: Query::Variable { .. } | Query::Element { .. }, description, ..
                } => {
                    explanation.rules.push(format!("{} is {}", name_of(*object), description_text(description)));
                }
                Rule::Answers { .. } | Rule::Follows { .. } => {}
                Rule::Equals { object, contents } => {
                    explanation.rules.push(format!("{} is {}", name_of(*object), literal_text(contents)))
                }
                Rule::Holds(condition) => explanation.rules.push(condition.describe(&parameter)),
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        explanation.rules.retain(|rule| seen.insert(rule.clone()));
        explanation.replays.dedup();
        explanation.schedule.extend(executable.stages.iter().map(|stage| match stage {
            Stage::Items(stage) => stage.mapping.to_string(),
            Stage::Product(stage) => format!("one product with {} for all items", name_of(stage.matrix)),
            Stage::Spread(stage) => {
                let work = match stage.algebra {
                    Algebra::Product => "product",
                    Algebra::Cholesky | Algebra::Lu => "factorisation",
                    Algebra::Solve => "triangular solve",
                };
                format!("each item's {work}, which many groups share")
            }
            Stage::Step(stage) => {
                let code = locations[stage.site.index()].as_ref().map_or("FUN", |it| &it.text);
                format!("a step in R for each item: `{code}`")
            }
        }));
        if !self.endings.each.is_empty() && host.items() <= ending::MOST_ITEMS as u64 {
            explanation
                .schedule
                .push("one call of R's own distribution function gives the p-values' last digits".into());
        }
        let mut inputs: Vec<_> = executable
            .accesses
            .iter()
            .filter_map(|(source, access)| if let &Source::Object(it) = source { Some((it, access)) } else { None })
            .collect();
        inputs.sort_by_key(|&(object, _)| object);
        explanation.schedule.extend(inputs.into_iter().map(|(object, access)| {
            let how = match access {
                Access::Whole => "whole",
                Access::Sliced(Slicing::Rows, None) => "an element to each item",
                Access::Sliced(Slicing::Rows, _) => "a row to each item",
                Access::Sliced(Slicing::Columns, _) => "a column to each item",
            };
            format!("{} is sent {how}", name_of(object))
        }));
        Ok(explanation)
    }
}
