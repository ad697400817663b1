//! The options and functions that errors and warnings point to, as a Rust caller knows them.
//!
//! The library names no flag. The command line shows its own spelling of each: see `cli/flag_names.rs`.

#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "each feature uses its own"))]

pub const INSTRUMENT: &str = "`vkprintf::instrument`";
pub const HASH_FORMATS: &str = "`Options::hash_formats`";

pub const LANGUAGE: &str = "`CompileOptions::language`";
pub const STAGE: &str = "`CompileOptions::stage`";
pub const SOURCE_ENTRY: &str = "`CompileOptions::entry`";
pub const DEFINES: &str = "`CompileOptions::defines`";
pub const COMPILER_FLAGS: &str = "`CompileOptions::compiler_flags`";
pub const OVERRIDES: &str = "`CompileOptions::overrides`";
pub const INCLUDE_DIRS: &str = "`CompileOptions::include_dirs`";

pub const OPEN_VALIDATED: &str = "`Device::open_validated`";
pub const SUBGROUP_SIZE: &str = "`RunOptions::subgroup_size`";
pub const ENTRY: &str = "`RunOptions::entry`";
pub const GROUPS: &str = "`RunOptions::groups`";
pub const SIZE: &str = "`RunOptions::size`";
pub const VERTICES: &str = "`RunOptions::vertices`";
pub const INDICES: &str = "`RunOptions::indices`";
pub const INSTANCES: &str = "`Pass::instances`";
pub const PER_INSTANCE: &str = "`Pass::per_instance`";
pub const BLEND: &str = "`Pass::blend`";
pub const STEPS: &str = "`RunOptions::steps`";
pub const SWAPS: &str = "`RunOptions::swaps`";
pub const EACH: &str = "`RunOptions::each`";
pub const BIND: &str = "`Pass::bind`";
pub const NEXT_PASS: &str = "another `Pass`";
pub const FILTER: &str = "`RunOptions::filter`";
pub const VERTEX_FILTER: &str = "`RunOptions::vertex_filter`";
pub const STEP_FILTER: &str = "`RunOptions::step_filter`";
pub const BUFFER_SIZE: &str = "`RunOptions::buffer_size`";
pub const MAX_BUFFER_SIZE: &str = "`RunOptions::max_buffer_size`";
pub const SET: &str = "`RunOptions::set`";
pub const LENGTHS: &str = "`RunOptions::lengths`";
pub const SAMPLERS: &str = "`RunOptions::samplers`";
pub const READ_BACK: &str = "`RunOptions::read_back`";
pub const EXPECT: &str = "`RunOptions::expect`";
pub const EXPECT_CAPTURED: &str = "`RunOptions::expect_captured`";
