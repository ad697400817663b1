//! How a step starts its invocations: as workgroups, or as the pixels of a target.

use super::{RunOptions, bind, fullscreen};
use crate::api_names::{GROUPS, INSTRUMENT, SIZE};
use crate::data::Store;
use crate::diagnostic::{ensure, error};
use crate::ir::Stage;
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::reflect::Reflector;
use crate::spirv::StorageClass;
use crate::{Lowered, Options, Result, instrument_shader};

const DEFAULT_TARGET: [u32; 2] = [16, 16];

#[derive(Clone)]
pub enum Launch {
    Compute {
        groups: [u32; 3],
        workgroup: [u32; 3],
        shared_bytes: u64,
    },
    /// `targets` has the memory of each colour output, by location.
    Draw {
        vertex: Box<Lowered>,
        size: [u32; 2],
        targets: Vec<Option<usize>>,
    },
}

impl Launch {
    /// For a draw, `store` gains the targets.
    pub fn new(
        reflector: &Reflector,
        constants: &ConstantValues,
        options: &RunOptions,
        store: &mut Store,
    ) -> Result<Self> {
        let entry = reflector.entry;
        match entry.stage {
            Some(Stage::Compute) => Self::compute(reflector, constants, options),
            Some(Stage::Fragment) => Self::draw(reflector, constants, options, store),
            _ => Err(error!(Usage, "{entry} cannot be run: only compute and fragment shaders can")
                .help(format!("{INSTRUMENT} prepares any stage for your own application"))),
        }
    }

    fn compute(reflector: &Reflector, constants: &ConstantValues, options: &RunOptions) -> Result<Self> {
        let Reflector { shader, entry } = *reflector;
        ensure!(
            options.size.is_none(),
            Usage,
            "{SIZE} is for fragment shaders; a compute shader takes {GROUPS}"
        );
        let groups = options.groups.unwrap_or([1; 3]);
        let workgroup = usage::workgroup_size(shader, entry, constants)
            .ok_or_else(|| error!(Malformed, "{entry} has no workgroup size"))?;
        ensure!(!groups.contains(&0), Usage, "{GROUPS} cannot be 0");
        ensure!(!workgroup.contains(&0), Usage, "the workgroup size cannot be 0");
        let variables = usage::variables(shader, entry);
        let shared_bytes = usage::memory_size(shader, &variables, StorageClass::Workgroup, constants);
        Ok(Self::Compute { groups, workgroup, shared_bytes })
    }

    fn draw(
        reflector: &Reflector,
        constants: &ConstantValues,
        options: &RunOptions,
        store: &mut Store,
    ) -> Result<Self> {
        ensure!(
            options.groups.is_none(),
            Usage,
            "{GROUPS} is for compute shaders; a fragment shader takes {SIZE}"
        );
        let size = options.size.unwrap_or(DEFAULT_TARGET);
        ensure!(!size.contains(&0), Usage, "{SIZE} cannot be 0");
        let vertex = fullscreen::vertex_shader(&reflector.varyings(StorageClass::Input, constants)?)?;
        let vertex =
            instrument_shader(vertex, &Options { debug: options.debug.clone(), ..Options::default() })?;
        let targets = bind::add_targets(&reflector.varyings(StorageClass::Output, constants)?, size, store)?;
        Ok(Self::Draw { vertex: Box::new(vertex), size, targets })
    }

    /// Invocations or pixels along each axis.
    pub fn grid(&self) -> [u64; 3] {
        match self {
            Self::Compute { groups, workgroup, .. } => {
                [0, 1, 2].map(|axis| u64::from(groups[axis]) * u64::from(workgroup[axis]))
            }
            Self::Draw { size, .. } => [size[0].into(), size[1].into(), 1],
        }
    }
}

pub fn volume(lengths: [u64; 3]) -> u64 {
    lengths.into_iter().fold(1, u64::saturating_mul)
}
