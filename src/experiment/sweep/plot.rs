//! The plot of a sweep: means over its soups, along the parameter that varies.

use itertools::Itertools;

use super::rows::Sums;
use super::{SoupIndex, SweepPlan, Totals};
use crate::experiment::plot::{Line, Plot, Subplot};

/// Along an axis of seeds or rules, a plot shows the means of at most this many bins.
const MAX_BINS: u64 = 200;

/// What a plot has along its axis: the first of these that varies.
#[derive(Clone, Copy, PartialEq)]
enum PlotAxis {
    Density,
    Synchrony,
    Noise,
    Width,
    Rule,
    Seed,
}

impl SweepPlan {
    /// Also gives how many consecutive configurations make up a line.
    fn axis(&self) -> (PlotAxis, usize) {
        let lists = [
            (PlotAxis::Synchrony, self.synchronies),
            (PlotAxis::Noise, self.noises),
            (PlotAxis::Width, self.sizes),
            (PlotAxis::Rule, self.configs.len()),
        ];
        match self.densities.len() {
            2.. => (PlotAxis::Density, 1),
            _ => lists.into_iter().find(|(_, length)| *length > 1).unwrap_or((PlotAxis::Seed, 1)),
        }
    }

    /// How many lines a plot has.
    pub fn line_count(&self) -> usize {
        self.configs.len() / self.axis().1
    }

    /// The numbers of the line and of the point that a soup counts for, and its place on the axis.
    pub(super) fn point_of(&self, place: SoupIndex) -> (usize, u64, f64) {
        let bin = |index: u64, count: u64| index / count.div_ceil(MAX_BINS);
        let ((axis, length), start, config) =
            (self.axis(), &self.configs[place.config], place.config as u64);
        let (point, x) = match axis {
            PlotAxis::Density => (place.density as u64, self.density(place)),
            PlotAxis::Synchrony => (config, start.noise.unwrap_or_default().synchrony),
            PlotAxis::Noise => (config, start.noise.unwrap_or_default().flips),
            PlotAxis::Width => (config, start.soup_patch().width.into()),
            PlotAxis::Rule => (bin(config, length as u64), config as f64 + 1.0),
            PlotAxis::Seed => (bin(place.seed, self.seeds.len()), self.seeds.at(place.seed) as f64),
        };
        (place.config / length, point, x)
    }

    /// What all points of a line have in common.
    fn line_name(&self, line: usize) -> String {
        let (axis, length) = self.axis();
        let start = &self.configs[line * length];
        let (noise, [width, height]) =
            (start.noise.unwrap_or_default(), start.soup_patch().sides());
        let parts = [
            (axis != PlotAxis::Rule).then(|| start.rule.to_string()),
            (axis != PlotAxis::Width).then(|| format!("{width}x{height}")),
            (axis != PlotAxis::Synchrony && noise.synchrony < 1.0)
                .then(|| format!("synchrony {}", noise.synchrony)),
            (axis != PlotAxis::Noise && noise.flips > 0.0)
                .then(|| format!("noise {}", noise.flips)),
        ];
        parts.into_iter().flatten().join(" ")
    }

    pub fn plot(&self, totals: &Totals) -> Plot {
        let subplot = |y_name: &'static str, mean: fn(&Sums) -> Option<f64>| {
            let lines = totals.points.iter().chunk_by(|((line, _), _)| *line);
            let lines = lines.into_iter().map(|(line, points)| {
                let points =
                    points.filter_map(|(_, sums)| Some((sums.x / sums.soups as f64, mean(sums)?)));
                Line {
                    name: self.line_name(line),
                    points: points.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect(),
                }
            });
            Subplot { y_name, lines: lines.collect() }
        };
        let subject =
            if self.line_count() == 1 { format!("{}, ", self.line_name(0)) } else { String::new() };
        Plot {
            title: format!(
                "{subject}{}: means over {} soups",
                self.configs[0].grid.topology, totals.all.soups
            ),
            x_name: match self.axis().0 {
                PlotAxis::Density => "starting density",
                PlotAxis::Synchrony => "synchrony",
                PlotAxis::Noise => "noise",
                PlotAxis::Width => "width",
                PlotAxis::Rule => "rule, by its number in the sweep",
                PlotAxis::Seed => "seed",
            },
            is_logarithmic: false,
            subplots: vec![
                subplot("final density", Sums::final_density),
                // Few soups settle under random updates.
                match self.columns.has_noise {
                    true => subplot("activity", Sums::activity),
                    false => subplot("lifespan", Sums::lifespan),
                },
            ],
        }
    }
}
