//! A minimal host program for the Khronos layer. A benchmark starts itself again to be it.

#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../../examples/shared_log/vulkan.rs"]
mod vulkan;

use std::fs::File;
use std::path::Path;
use std::process::Command;

use crate::processes::{self, Result};

const FLAG: &str = "--be-the-layers-host";

/// The layer gets room for `record_bytes`.
pub fn command(module: &Path, groups: [u32; 2], record_bytes: u64) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(FLAG).arg(module).args(groups.map(|count| count.to_string()));
    processes::print_through_khronos(&mut command, record_bytes);
    Ok(command)
}

/// Then it ends the process.
pub fn be_it_if_asked() -> Result<()> {
    if let [flag, module, x, y] = &processes::arguments()[..]
        && flag == FLAG
    {
        dispatch(module, [x.parse()?, y.parse()?, 1])?;
        std::process::exit(0);
    }
    Ok(())
}

fn dispatch(module: &str, groups: [u32; 3]) -> Result<()> {
    let (words, vulkan) = (ash::util::read_spv(&mut File::open(module)?)?, vulkan::Vulkan::new()?);
    Ok(vulkan.dispatch(&words, &[], Some((&vulkan.buffer(256)?, 256)), groups)?)
}
