//! How drivers depart from what Vulkan promises or a GPU usually does, and which drivers do.
//!
//! Only this table tells drivers apart, but for choosing a device by its name. Other code asks for a quirk,
//! so a driver with none gets no code for their sake.

#[cfg(feature = "gpu")]
use ash::vk::DriverId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quirks {
    /// It ends a subgroup's loops once they have made so many iterations in all.
    pub loop_budget: Option<u32>,
    /// At a barrier of any scope it only goes on to the next subgroup, and may do so where no lane is
    /// active. Subgroups that pass unequal numbers of barriers then miss each other, or are never resumed.
    pub yields_at_barriers: bool,
    /// It takes a memory barrier, or an access that orders memory, for such a barrier.
    pub yields_at_fences: bool,
    /// The lanes that fill up a workgroup's last subgroup go round loops, read 0 from buffers, and upset
    /// the numbers of subgroups.
    pub runs_absent_lanes: bool,
    /// While other lanes go on round a loop, one that has left it loses what it has read in its last round.
    pub rereads_after_loops: bool,
    /// It tests a fragment's depth first, though the shader stores through addresses.
    pub skips_hidden_fragments: bool,
    /// Deeper than this, it runs a branch's code whatever the condition, or crashes.
    pub nesting_limit: Option<u32>,
    /// What follows a `discard` nests too.
    pub nests_after_kills: bool,
    /// With more aborts than this, once calls are inlined, its compiler takes gigabytes and minutes.
    pub most_aborts: Option<u32>,
    /// It fails to compile an `OpCopyLogical` between a row-major matrix and another.
    pub rejects_matrix_copies: bool,
    /// A float that is divided by zero may give any number, where its compiler knows an operand to be zero.
    pub folds_division_by_zero: bool,
    /// `log2(0)` is -127.
    pub has_finite_log_of_zero: bool,
    /// Some built-in functions, such as `pow`, give a number for a NaN.
    pub loses_nans: bool,
    /// An image that a function returns reads as zeros.
    pub loses_returned_images: bool,
    /// A task shader goes on after an `OpEmitMeshTasksEXT` in a branch, and its last one counts.
    pub runs_past_emits: bool,
    /// It takes its subgroup size from `LP_NATIVE_VECTOR_WIDTH` as it is loaded. Past this size, it only claims to.
    pub widest_subgroup: Option<u32>,
    /// It crashes on compiling cooperative matrices.
    pub crashes_on_matrices: bool,
    /// It crashes on compiling a fragment shader with a colour or depth attachment.
    pub crashes_on_attachments: bool,
    /// It crashes on compiling a cast from two words to 64 bits, if they differ between invocations.
    pub crashes_on_packing: bool,

    /// Each copy of a check's report takes its compiler tens of milliseconds.
    pub compiles_reports_slowly: bool,
    /// It inlines every call, and each store to a buffer takes its compiler milliseconds.
    pub compiles_stores_slowly: bool,
    /// It follows each private variable across every store and branch, before it turns them into registers. It does
    /// so in each run, whatever its cache has.
    pub optimizes_privates_slowly: bool,
    /// It reaches into a private array one lane at a time, even at a constant index. Thousands of such accesses take
    /// its compiler minutes.
    pub compiles_arrays_slowly: bool,
    /// A hint to unroll a loop may take its compiler minutes.
    pub unrolls_slowly: bool,
    /// It compiles a pipeline at its first use, where that would pass for a shader that hangs.
    pub compiles_at_first_use: bool,
    /// It writes its shader cache on a thread of its own, and waits for that only as it is closed.
    pub writes_cache_late: bool,
    /// It does a subgroup's atomics one lane at a time, so one atomic for all lanes is faster.
    pub serializes_atomics: bool,
    /// The host sees its stores in their order, even with no fence.
    pub keeps_store_order: bool,
    /// No index into shared memory crashes it, however wild.
    pub survives_wild_shared_indices: bool,
    /// Imported pages cost it nothing until they are written. A GPU would pin them all.
    pub imports_pages_lazily: bool,
}

impl Quirks {
    const NONE: Self = Self {
        loop_budget: None,
        yields_at_barriers: false,
        yields_at_fences: false,
        runs_absent_lanes: false,
        rereads_after_loops: false,
        skips_hidden_fragments: false,
        nesting_limit: None,
        nests_after_kills: false,
        most_aborts: None,
        rejects_matrix_copies: false,
        folds_division_by_zero: false,
        has_finite_log_of_zero: false,
        loses_nans: false,
        loses_returned_images: false,
        runs_past_emits: false,
        widest_subgroup: None,
        crashes_on_matrices: false,
        crashes_on_attachments: false,
        crashes_on_packing: false,
        compiles_reports_slowly: false,
        compiles_stores_slowly: false,
        optimizes_privates_slowly: false,
        compiles_arrays_slowly: false,
        unrolls_slowly: false,
        compiles_at_first_use: false,
        writes_cache_late: false,
        serializes_atomics: false,
        keeps_store_order: false,
        survives_wild_shared_indices: false,
        imports_pages_lazily: false,
    };
    /// For a module that may go to any driver. Only this fault would be met by the code that writes a record.
    pub const OF_AN_UNKNOWN_DRIVER: Self = Self { yields_at_fences: true, ..Self::NONE };
    /// As of 26.2.
    #[cfg(any(feature = "gpu", all(test, feature = "frontend")))]
    pub const OF_LAVAPIPE: Self = Self {
        yields_at_barriers: true,
        nesting_limit: Some(80),
        nests_after_kills: true,
        folds_division_by_zero: true,
        widest_subgroup: Some(16),
        most_aborts: Some(2048),
        compiles_reports_slowly: true,
        compiles_stores_slowly: true,
        optimizes_privates_slowly: true,
        unrolls_slowly: true,
        compiles_at_first_use: true,
        writes_cache_late: true,
        serializes_atomics: true,
        keeps_store_order: true,
        survives_wild_shared_indices: true,
        imports_pages_lazily: true,
        ..Self::NONE
    };

    /// From `driverID` and `driverInfo` of `VkPhysicalDeviceDriverProperties`. The releases that have been
    /// tried are 22.3, 25.0 and 26.2; any other is taken to have the faults of the one before it.
    #[cfg(feature = "gpu")]
    pub fn of_driver(id: DriverId, info: &str) -> Self {
        let lavapipe_25 =
            Self { survives_wild_shared_indices: false, nests_after_kills: false, ..Self::OF_LAVAPIPE };
        match (id, mesa_major_version(info)) {
            (DriverId::MESA_LLVMPIPE, Some(26..)) => Self::OF_LAVAPIPE,
            (DriverId::MESA_LLVMPIPE, Some(25)) => lavapipe_25,
            (DriverId::MESA_LLVMPIPE, _) => Self {
                loop_budget: Some(65_535),
                yields_at_fences: true,
                runs_absent_lanes: true,
                rereads_after_loops: true,
                skips_hidden_fragments: true,
                rejects_matrix_copies: true,
                compiles_arrays_slowly: true,
                loses_nans: true,
                ..lavapipe_25
            },
            (DriverId::GOOGLE_SWIFTSHADER, _) => Self {
                rereads_after_loops: true,
                yields_at_barriers: true,
                folds_division_by_zero: true,
                has_finite_log_of_zero: true,
                loses_nans: true,
                most_aborts: Some(2048),
                compiles_reports_slowly: true,
                unrolls_slowly: true,
                survives_wild_shared_indices: true,
                ..Self::NONE
            },
            (DriverId::NVIDIA_PROPRIETARY, _) => {
                Self { loses_returned_images: true, runs_past_emits: true, ..Self::NONE }
            }
            _ => Self::NONE,
        }
    }

    /// Adds those of the size that the device says its subgroups have.
    #[cfg(feature = "gpu")]
    pub fn with_subgroups_of(self, size: u32) -> Self {
        let is_at_its_widest = self.widest_subgroup.is_some_and(|widest| size >= widest);
        Self {
            crashes_on_matrices: is_at_its_widest,
            crashes_on_attachments: is_at_its_widest,
            crashes_on_packing: is_at_its_widest,
            ..self
        }
    }

    /// The depth that a shader's own branches can count on. The driver may add some inside them.
    pub fn safe_nesting(self) -> Option<u32> {
        self.nesting_limit.map(|limit| limit - 4)
    }

    /// The iterations that a shader's own loops can count on. The driver may add loops to them.
    pub fn safe_iterations(self) -> Option<u32> {
        self.loop_budget.map(|budget| budget - budget / 12)
    }
}

/// What to use in place of a driver that runs absent lanes.
pub const WITHOUT_ABSENT_LANES: &str = "a GPU or lavapipe 25 or later";

/// For when the loop budget has been spent. `place` is empty, or names a step or a pass after a space.
#[cfg(feature = "cli")]
pub fn cut_loops(place: &str) -> crate::Diagnostic {
    let text =
        format!("the driver ended a loop early{place}, so results and messages may be wrong or missing");
    crate::Diagnostic::new(text).help(
        "lavapipe before 25 allows 65,535 iterations in all: use a GPU, or a newer lavapipe, as in Debian's backports",
    )
}

#[cfg(feature = "gpu")]
pub fn mesa_major_version(info: &str) -> Option<u32> {
    info.split_once("Mesa ")?.1.split('.').next()?.parse().ok()
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use super::*;

    #[test]
    fn only_a_lavapipe_that_is_known_to_be_25_or_later_has_no_loop_budget() {
        let budget = |info: &str| Quirks::of_driver(DriverId::MESA_LLVMPIPE, info).loop_budget;
        assert_eq!(budget("Mesa 22.3.6 (LLVM 15.0.6)"), Some(65_535));
        assert_eq!(budget("a build of somebody's own"), Some(65_535));
        assert_eq!(budget("Mesa 25.0.7-2~bpo12+1 (LLVM 15.0.6)"), None);
    }

    #[test]
    fn a_gpu_has_none_of_lavapipes() {
        assert_eq!(Quirks::of_driver(DriverId::MESA_RADV, "Mesa 22.3.6"), Quirks::default());
    }
}
