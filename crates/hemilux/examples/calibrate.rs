//! Measures each constant of the transport beside other values, and prints the table of docs/calibration.md.
//!
//!     cargo run --release --example calibrate -- [--seeds N] [--each] [--quality Q] [--case WORD ...] [CONSTANT ...] [MODEL.obj ...]
//!
//! Models are measured too, against a reference of their own. `--each` prints a row for each case.

#[path = "../../../tests/it/hard.rs"]
mod hard;
#[path = "../../../tests/it/references.rs"]
mod references;

use std::time::Instant;

use clap::Parser;
use hemilux::{Building, Study};
use transport::Tuning;

use references::{CASES, Case, Errors, MEASURABLE_PCT, References};

/// As in the command line, whose times these stand for.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Arguments {
    /// Constants to try, or else all; and further models
    names: Vec<String>,
    #[arg(long, default_value_t = 3)]
    seeds: u32,
    #[arg(long)]
    each: bool,
    #[arg(long, default_value = "standard")]
    quality: String,
    /// Only the cases with this in their name
    #[arg(long)]
    case: Vec<String>,
}

#[derive(Clone)]
struct Run {
    errors: Errors,
    estimate_pct: f64,
    seconds: f64,
}

/// A row that compares the runs of some cases with those under the shipped constants.
fn row(label: &str, cases: &[Case], tried: &[Vec<Run>], shipped: &[Vec<Run>]) {
    let mean = |runs: &[Run], of: fn(&Run) -> f64| runs.iter().map(of).sum::<f64>() / runs.len() as f64;
    let ratios = |of: fn(&Run) -> f64| {
        tried.iter().zip(shipped).map(move |(tried, shipped)| mean(tried, of) / mean(shipped, of))
    };
    let geometric = |of| (ratios(of).map(f64::ln).sum::<f64>() / cases.len() as f64).exp();
    let variance = |run: &Run| run.errors.rms_pct.powi(2);
    let costs = ratios(variance).zip(ratios(|run| run.seconds)).map(|(variance, time)| variance * time);
    let (cost, case) = costs.zip(cases).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let worst = |of: fn(&Errors) -> f64| tried.iter().flatten().map(|run| of(&run.errors).abs()).fold(0.0, f64::max);
    let estimates = || {
        tried
            .iter()
            .flatten()
            .filter(|run| run.errors.rms_pct > MEASURABLE_PCT)
            .map(|run| run.estimate_pct / run.errors.rms_pct)
    };
    println!(
        "| {label} | {:.2} | {:.2} | {cost:.1} ({}) | {:.1} | {:.1} | {:.1} | {:.2} to {:.2} |",
        geometric(|run| run.seconds),
        geometric(variance),
        case.name,
        worst(|errors| errors.rms_pct),
        worst(|errors| errors.p99_pct),
        worst(|errors| errors.bias_pct),
        estimates().fold(f64::NAN, f64::min),
        estimates().fold(f64::NAN, f64::max),
    );
}

fn run(case: &Case, building: &Building) -> Run {
    let start = Instant::now();
    let solution = building.solve().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    Run { errors: case.errors(&solution.lux()), estimate_pct: solution.estimated_error_pct().unwrap(), seconds }
}

fn main() {
    let Arguments { names, seeds, each, quality, case: words } = Arguments::parse();
    let (models, constants): (Vec<String>, Vec<String>) = names.into_iter().partition(|name| name.contains('.'));
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let references = References::unpack();
    // The largest buildings are measured under one sky, which halves the time.
    let names = CASES.into_iter().filter(|case| ![("atrium", "sunny"), ("openplan", "overcast")].contains(case));
    let mut cases: Vec<Case> = names.map(|name| references.case(name)).filter(|case| is_wanted(&case.name)).collect();
    let folder = tempfile::tempdir().unwrap();
    let hard = hard::studies(folder.path()).into_iter().filter(|(name, _)| is_wanted(name));
    let given = models
        .into_iter()
        .map(|file| (file.rsplit('/').next().unwrap().to_owned(), Study::of_inputs(&[file.into()]).unwrap()));
    cases.extend(hard.chain(given).map(|(name, study)| hard::against_itself(name, study)));

    let mut trials = vec![
        ("As shipped".to_owned(), Tuning::SENSORS, 0),
        ("The same, with other seeds".to_owned(), Tuning::SENSORS, seeds),
    ];
    for (name, value, tuning) in Tuning::SENSORS.trials() {
        if constants.is_empty() || constants.iter().any(|wanted| wanted == name) {
            trials.push((format!("`{name}` {value}"), tuning, 0));
        }
    }
    // By trial and case. Runs that are compared follow each other, as the machine's speed drifts.
    let mut runs = vec![vec![Vec::new(); cases.len()]; trials.len()];
    for (number, case) in cases.iter().enumerate() {
        eprintln!("{}", case.name);
        let study = case.study.overlaid(&serde_json::json!({ "quality": quality }).to_string()).unwrap();
        let building = Building::load(&study).unwrap();
        for seed in 0..seeds {
            for ((_, tuning, first_seed), runs) in trials.iter().zip(&mut runs) {
                runs[number].push(run(case, &building.with_tuning(*tuning).with_seed(first_seed + seed)));
            }
        }
    }

    println!(
        "| Constant | Time | Variance | Worst time x variance | Worst rms, % | 99th percentile, % | Bias, % | Estimate |"
    );
    println!("|---|--:|--:|---|--:|--:|--:|--:|");
    for ((label, ..), tried) in trials.iter().zip(&runs) {
        row(label, &cases, tried, &runs[0]);
        for case in (0..cases.len()).filter(|_| each) {
            row("", &cases[case..=case], &tried[case..=case], &runs[0][case..=case]);
        }
    }
}
