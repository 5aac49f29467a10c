//! `saturation`: each colour moved towards or away from its luma.

use crate::filters::declare::prelude::*;
use crate::graph::LUMA;

pub(crate) static FILTER: Filter = Filter {
    name: "saturation",
    label: "Saturation",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Make colours weaker or stronger",
    definition: "`luma + amount (v - luma)`.",
    example: "saturation:1.7",
    params: &[AMOUNT.any()],
    presentation: Presentation { also_called: &["chroma"], suggested: Some(4), ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const AMOUNT: Param<f64> = Param::number(
    "amount",
    "Amount",
    "0 is grey, 1 changes nothing, more is stronger",
    Number::new(0.0..=10.0, Unit::Fraction).slider(0.0..=2.0),
)
.default("1");

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    if !chain.is_grey() {
        chain.point(matrix(step.value(&AMOUNT) as f32));
    }
    Ok(())
}

pub(crate) fn matrix(amount: f32) -> PointOp {
    let entry =
        |row: usize, column: usize| (1.0 - amount) * LUMA[column] + if row == column { amount } else { 0.0 };
    PointOp::Matrix([0, 1, 2].map(|row| [0, 1, 2].map(|column| entry(row, column))))
}
