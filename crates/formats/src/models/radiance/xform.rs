//! What the options of `xform` do.

use nalgebra::Matrix4;
use scene::Vector;

use super::commands::{Arguments, unknown_option};

#[derive(Default)]
pub struct Xform {
    /// In the order in which they are applied.
    steps: Vec<Step>,
    pub modifier: Option<String>,
    pub prefix: Option<String>,
    pub inverts: bool,
}

struct Step {
    matrix: Matrix4<f64>,
    count: usize,
    /// An array has a copy for each power below its count. Otherwise the step is repeated.
    is_array: bool,
}

impl Xform {
    /// Takes the options, and leaves the names of files.
    pub fn parse(arguments: &mut Arguments) -> Result<Self, String> {
        let mut own = Self::default();
        let mut step = Step { matrix: Matrix4::identity(), count: 1, is_array: false };
        while let Some(option) = arguments.option() {
            let axis = || Vector::ith("xyz".find(&option[2..]).unwrap_or(0), 1.0);
            let mut apply = |matrix: Matrix4<f64>| step.matrix = matrix * step.matrix;
            match option {
                "-t" => apply(Matrix4::new_translation(&arguments.numbers::<3>()?.into())),
                "-rx" | "-ry" | "-rz" => {
                    apply(Matrix4::new_rotation(axis() * arguments.numbers::<1>()?[0].to_radians()))
                }
                "-mx" | "-my" | "-mz" => apply(Matrix4::new_nonuniform_scaling(&(Vector::repeat(1.0) - 2.0 * axis()))),
                "-s" => match arguments.numbers()? {
                    [0.0] => return Err("xform cannot scale by 0".to_owned()),
                    [factor] => apply(Matrix4::new_scaling(factor)),
                },
                "-a" | "-i" => {
                    let next =
                        Step { matrix: Matrix4::identity(), count: arguments.count()?, is_array: option == "-a" };
                    own.steps.push(std::mem::replace(&mut step, next));
                }
                "-m" => own.modifier = Some(arguments.word()?.to_owned()),
                "-n" => own.prefix = Some(arguments.word()?.to_owned()),
                "-I" => own.inverts = !own.inverts,
                "-e" | "-c" => {}
                _ => return Err(unknown_option(option)),
            }
        }
        own.steps.push(step);
        Ok(own)
    }

    pub fn copies(&self) -> usize {
        self.steps.iter().filter(|step| step.is_array).fold(1, |all, step| all.saturating_mul(step.count))
    }

    pub fn matrix(&self, mut copy: usize) -> Matrix4<f64> {
        let mut power = |step: &Step| {
            if !step.is_array {
                return step.count;
            }
            let own = copy % step.count;
            copy /= step.count;
            own
        };
        self.steps
            .iter()
            .fold(Matrix4::identity(), |all, step| step.matrix.pow(power(step).try_into().unwrap_or(u32::MAX)) * all)
    }
}
