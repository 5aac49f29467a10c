//! Guides, through a filter that exists only here.

use std::sync::Arc;

use crate::base::geometry::Rect;
use crate::filters::declare::prelude::*;
use crate::graph::{Formula, SidePicture};
use crate::job;
use crate::raster::{Depth, Layout, Pixels};
use crate::testing::steps::*;

const fn querying(name: &'static str, lower: fn(&Step, &mut Chain, &Queries) -> Result<()>) -> Filter {
    Filter {
        name,
        label: name,
        group: Group::Tone,
        effect: Effect::Spatial,
        summary: "",
        definition: "",
        example: "",
        params: &[],
        presentation: Presentation::PLAIN,
        check: any_combination,
        lower: Lower::Querying(lower),
    }
}

/// Replaces the picture by its own guide, enlarged again.
pub(crate) static GUIDED: Filter = querying("guided", |_, chain, queries| {
    let guide = queries.guide(24)?;
    let small = SidePicture::of_floats(
        guide.copy.size,
        &Vec::from_iter(guide.copy.light.iter().map(|light| light[0])),
    );
    let (small, to_upright) =
        (chain.graph.side(small), guide.to_picture(chain).then(chain.to_upright().as_affine().unwrap()));
    let (original, enlarged) = (chain.node(), chain.lay_over(small, to_upright));
    let enlarged = if chain.is_grey() {
        enlarged
    } else {
        chain.graph.point(enlarged, vec![crate::graph::PointOp::ToRgb])
    };
    let replaced =
        chain.graph.combine(Formula::Unsharp { amount: -1.0, threshold: 0.0 }, vec![original, enlarged]);
    chain.go_on_from(replaced);
    Ok(())
});

fn after(steps: &str, filter: &'static Filter, source: &Arc<Pixels>) -> (Pixels, usize) {
    let mut chain = Chain::plain(source.shape);
    job::lower(&mut chain, &[parse(steps), vec![Step::new(filter)]].concat(), &InMemory(source)).unwrap();
    let pipeline = chain.schedule(Depth::F32);
    let halo = pipeline.regions(Rect::new(50, 50, 1, 1)).source.area();
    (render(&engine(cpu(), 1), &pipeline, source), halo)
}

#[test]
fn a_guide_is_a_small_copy_that_lies_over_the_picture_and_needs_no_halo() {
    let mut random = fastrand::Rng::with_seed(1);
    let ramp = |x: usize, y: usize| (x + 2 * y) as f64 / 1000.0;
    let size = Size::new(300, 240);
    let grainy = picture(size, Layout::new(Depth::F32, 1), |x, y, _| ramp(x, y) + 0.2 * (random.f64() - 0.5));
    let geometry = "crop:x=40,y=10,width=240,height=200|rotate:90";
    let (guided, halo) = after(geometry, &GUIDED, &grainy);
    let smooth = apply(cpu(), geometry, &picture(size, grainy.shape.layout, |x, y, _| ramp(x, y)));
    assert!(largest_difference(&values(&guided), &values(&smooth)) < 0.03);
    assert_eq!(halo, 1);
}
