# pkgdown's own choice is docs/, which holds the reference pages.
destination: target/site

template:
  bootstrap: 5

reference:
  - title: The apply family
    contents: [gpuize, gpuApply, gpuFunction, gpuapply-package, gpuapply-supported]
  - title: Looking into a call
    contents: [gpuExplain, gpuLastRun, gpuVerify, gpuLint]
  - title: Devices
    contents: [gpuDevices, gpuSitrep, gpuCache]
  - title: Resident data
    contents: [gpuMatrix, .kernel]
  - title: For programs written for gpuMagic
    contents: [subRef, getDeviceList, gpuMagic.getOptions]

articles:
  - title: Guides
    navbar: ~
    contents: [gpuapply, simulation-study, what-compiles, making-it-fast]
