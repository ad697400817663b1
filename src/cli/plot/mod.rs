//! `run --plot`.

mod colours;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueHint};
use serde::Serialize;

use super::args::RunArgs;
use super::recording::Answers;
use super::{output, values};
use crate::data::{npy_header, write_rgba};
use crate::diagnostic::{counted, error};
use crate::format::{Number, Scalar};
use crate::ir::Stage;
use crate::run::plot::Plot;
use crate::run::{Device, Outcome, Plan, Status};
use crate::{Diagnostic, json};
use colours::Census;

const FINDINGS: &str = "findings";
/// In a double.
const FIRST_INEXACT_INTEGER: f64 = (1u64 << 53) as f64;

#[derive(Args)]
#[command(next_help_heading = "Pictures")]
pub struct PlotArgs {
    /// Save a variable's last value in each pixel or invocation, as .png or .npy; `findings` shows where the checks found something
    #[arg(long, value_name = "NAME=FILE", value_parser = name_and_file, value_hint = ValueHint::FilePath)]
    pub plot: Vec<(String, PathBuf)>,
    /// The values at the two ends of a plot's colours [default: the least and the greatest]
    #[arg(long, value_name = "A..B", value_parser = range, requires = "plot", allow_hyphen_values = true)]
    pub range: Option<[f64; 2]>,
}

fn name_and_file(text: &str) -> Result<(String, PathBuf), String> {
    let (name, file) = values::assignment(text).map_err(|_| "expected NAME=FILE.png or NAME=FILE.npy")?;
    match Path::new(&file) {
        _ if name.is_empty() => Err("expected a variable's name before the `=`".to_owned()),
        path if has_suffix(path, "png") || has_suffix(path, "npy") => Ok((name, path.to_owned())),
        _ => Err("expected a file that ends in .png or .npy".to_owned()),
    }
}

fn has_suffix(path: &Path, suffix: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(suffix))
}

fn range(text: &str) -> Result<[f64; 2], String> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|value| value.is_finite());
    match text.split_once("..").and_then(|(low, high)| Some([number(low)?, number(high)?])) {
        Some([low, high]) if low < high => Ok([low, high]),
        Some(_) => Err("the first number must be the lesser".to_owned()),
        None => Err("expected two numbers, such as -1..1".to_owned()),
    }
}

impl PlotArgs {
    /// Each once.
    pub fn variables(&self) -> Vec<String> {
        let mut names =
            Vec::from_iter(self.plot.iter().map(|(name, _)| name.clone()).filter(|name| name != FINDINGS));
        names.sort();
        names.dedup();
        names
    }

    pub fn shows_findings(&self) -> bool {
        self.plot.iter().any(|(name, _)| name == FINDINGS)
    }

    pub fn check(&self, plan: &Plan) -> Result<()> {
        let has_pixels = plan.0.shaders().any(|shader| shader.stage != Stage::Vertex);
        ensure!(self.plot.is_empty() || has_pixels, "--plot is for fragment and compute shaders");
        Ok(())
    }
}

/// Saves the plots of a run. If `--at-step` leaves out its last steps, the values come from another that ends sooner.
pub fn save(args: &RunArgs, device: &mut Device, outcome: &Outcome, answers: &mut Answers) -> Result<()> {
    let steps =
        args.at_step.as_ref().map(|chosen| chosen.end).filter(|&end| end < outcome.compiled().plan.steps);
    let has_ended = matches!(outcome.status(), Status::Ok | Status::Aborted);
    let shorter = match steps.filter(|_| has_ended && !args.plots.variables().is_empty()) {
        Some(steps) => Some(device.execute_steps(outcome.compiled(), steps)?),
        None => None,
    };
    for (name, path) in &args.plots.plot {
        let plot = match name.as_str() {
            FINDINGS => outcome.plot_of_findings(name),
            _ => shorter.as_ref().unwrap_or(outcome).plot_of(name),
        };
        match plot {
            Some(plot) => answers.attempt(|answers| save_one(args, (name, path), &plot, answers)),
            None => answers
                .warnings
                .push(Diagnostic::new(format!("`{name}` is not plotted, since the run has no results"))),
        }
    }
    Ok(())
}

fn save_one(args: &RunArgs, (name, path): (&str, &Path), plot: &Plot, answers: &mut Answers) -> Result<()> {
    let is_a_picture = has_suffix(path, "png");
    let census = Census::of(plot, is_a_picture);
    let range = args.plots.range.filter(|_| is_a_picture && name != FINDINGS);
    if !is_a_picture {
        let is_rounded = |ends: [f64; 2]| ends.iter().any(|end| end.abs() >= FIRST_INEXACT_INTEGER);
        if !plot.scalar.is_float() && census.range().is_some_and(is_rounded) {
            let error = error!(Usage, "cannot save `{name}` exactly: it has integers of 2^53 or more");
            return Err(error.help("plot its two halves, each as a variable of 32 bits").into());
        }
        output::write_file(path, |out| write_npy(plot, out))?;
    } else if plot.pixels() == 0 {
        return Err(error!(Usage, "cannot plot `{name}`: its pass has no invocations").into());
    } else {
        let pixels = match name {
            FINDINGS => colours::of_findings(plot),
            _ => colours::of_values(plot, range.or(census.range()).unwrap_or_default()),
        };
        output::write_file(path, |out| write_rgba(out, plot.size, pixels.as_flattened()))?;
    }
    let line = PlotLine::new((name, path), plot, &census);
    if args.style.json {
        answers.text.extend(json::line(&line).into_bytes());
    }
    answers.notes.push(("plot", Diagnostic::new(line.describe(plot, range, is_a_picture))));
    Ok(())
}

/// As height, width and components. A float of 32 bits cannot hold every integer of that size.
fn write_npy(plot: &Plot, out: &mut impl Write) -> io::Result<()> {
    let fits_a_float = matches!(plot.scalar, Scalar::F32 | Scalar::Bool) || plot.scalar.size() < 4;
    let shape = [plot.size[1].into(), plot.size[0].into(), plot.components as u64];
    out.write_all(&npy_header(if fits_a_float { Scalar::F32 } else { Scalar::F64 }, &shape))?;
    for pixel in 0..plot.pixels() {
        for value in (0..plot.components).map(|component| plot.value(pixel, component).unwrap_or(f64::NAN)) {
            match fits_a_float {
                true => out.write_all(&(value as f32).to_le_bytes())?,
                false => out.write_all(&value.to_le_bytes())?,
            }
        }
    }
    Ok(())
}

#[derive(Serialize)]
struct PlotLine<'a> {
    kind: &'static str,
    name: &'a str,
    file: String,
    size: [u32; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pass: Option<u32>,
    #[serde(flatten)]
    pixels: Pixels,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Pixels {
    OfValues { range: Option<[Number; 2]>, nan: u64, infinite: u64, unset: u64 },
    OfFindings { found: u64 },
}

impl<'a> PlotLine<'a> {
    fn new((name, path): (&'a str, &Path), plot: &Plot, census: &Census) -> Self {
        let &Census { nan, infinite, unset, nonzero, .. } = census;
        let as_its_type = |value: f64| match plot.scalar {
            Scalar::F32 | Scalar::F16 => Scalar::F32.number((value as f32).to_bits().into()),
            _ => Scalar::F64.number(value.to_bits()),
        };
        let pixels = match name {
            FINDINGS => Pixels::OfFindings { found: nonzero },
            _ => Pixels::OfValues {
                range: census.range().map(|ends| ends.map(as_its_type)),
                nan,
                infinite,
                unset,
            },
        };
        Self {
            kind: "plot",
            name,
            file: path.display().to_string(),
            size: plot.size,
            pass: plot.pass,
            pixels,
        }
    }

    fn describe(&self, plot: &Plot, given_range: Option<[f64; 2]>, is_a_picture: bool) -> String {
        let ([width, height], pass) =
            (self.size, self.pass.map(|pass| format!(" of pass {pass}")).unwrap_or_default());
        let count = |pixels: u64, what: &str, colour: &str| {
            let colour = if is_a_picture { format!(" ({colour})") } else { String::new() };
            (pixels > 0).then(|| format!("{what} in {}{colour}", counted(pixels, "pixel")))
        };
        let spell = |number: Number| number.to_string().trim_end_matches(".0").to_owned();
        let facts = match self.pixels {
            Pixels::OfFindings { found } => {
                vec![count(found, "findings", "magenta").or(Some("no findings".to_owned()))]
            }
            Pixels::OfValues { range, nan, infinite, unset } => vec![
                range.map(|[least, greatest]| format!("range {}..{}", spell(least), spell(greatest))),
                given_range.map(|[low, high]| format!("coloured over {low}..{high}")),
                count(nan, "NaN", "magenta"),
                count(infinite, "infinite", "magenta"),
                count(unset, "never set", "transparent"),
                (plot.namesakes() > 1).then(|| {
                    format!("the last that any of {} variables of that name was given", plot.namesakes())
                }),
            ],
        };
        let facts = Vec::from_iter(facts.into_iter().flatten()).join("; ");
        format!("{} is `{}`{pass}, {width}x{height}: {facts}", self.file, plot.label)
    }
}
