//! printf: [`lift_printf`] turns each call into an intrinsic, and [`lower_printf`] turns that into a record.
//! [`crate::buffer`] decodes the records.

pub mod lift_printf;
pub mod lower_printf;
