//! What factorisations and triangular solves mean, rounding for rounding, for the interpreter.

use nalgebra::DMatrix;

pub fn cholesky(a: &DMatrix<f64>) -> DMatrix<f64> {
    let mut root = DMatrix::<f64>::zeros(a.nrows(), a.ncols());
    for j in 0..a.ncols() {
        for i in 0..=j {
            let rest = (0..i).fold(a[(i, j)], |rest, k| rest - root[(k, i)] * root[(k, j)]);
            root[(i, j)] = if i == j { rest.sqrt() } else { rest / root[(i, i)] };
        }
    }
    root
}

/// Gives the order of the rows, and its parity.
pub fn lu(a: &mut DMatrix<f64>) -> (Vec<i32>, i32) {
    let n = a.nrows();
    let (mut rows, mut parity) = (Vec::from_iter(0..n as i32), 1);
    for k in 0..n {
        let row = (k..n).fold(k, |best, i| if a[(i, k)].abs() > a[(best, k)].abs() { i } else { best });
        a.swap_rows(k, row);
        rows.swap(k, row);
        parity *= if row == k { 1 } else { -1 };
        let reciprocal = if a[(k, k)] == 0.0 { 1.0 } else { 1.0 / a[(k, k)] };
        for i in k + 1..n {
            a[(i, k)] *= reciprocal;
            (k + 1..n).for_each(|j| a[(i, j)] -= a[(i, k)] * a[(k, j)]);
        }
    }
    (rows, parity)
}

pub fn solve(triangle: &DMatrix<f64>, sides: &mut DMatrix<f64>, is_upper: bool, is_unit: bool) {
    let n = sides.nrows();
    let place = |step: usize| if is_upper { n - 1 - step } else { step };
    for mut x in sides.column_iter_mut() {
        for (step, i) in (0..n).map(place).enumerate() {
            let rest = (0..step).map(place).fold(x[i], |rest, k| rest - triangle[(i, k)] * x[k]);
            x[i] = if is_unit { rest } else { rest / triangle[(i, i)] };
        }
    }
}
