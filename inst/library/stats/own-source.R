# Functions that compile from R's own source. Their entries let R compute them once for shared values.

entry(IQR, pure)
entry(mahalanobis, pure, inexact, example(mahalanobis(m, 1:2, m)))
