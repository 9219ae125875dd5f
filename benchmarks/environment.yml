# micromamba create -n rbm-openblas -f benchmarks/environment.yml
#
# No BLAS is the fastest at every shape. To let the peers choose, make more environments from this
# file, switch their BLAS, and give their interpreters to `compare.py --pythons`:
#
# micromamba install -n rbm-blis "libblas=*=*blis"
# micromamba install -n rbm-mkl "libblas=*=*mkl" "pytorch=*=cpu_mkl*"
channels:
  - conda-forge
dependencies:
  - python=3.12
  - libblas=*=*openblas
  - pytorch=*=cpu_generic*
  - numpy
  - scipy
  - scikit-learn
  - threadpoolctl
  # What rbms and learnergy need, so that pip brings no second PyTorch or BLAS.
  - h5py
  - matplotlib-base
  - scikit-image
  - tqdm
  - pip
  - pip:
      - learnergy==2.0.2
      - rbms==0.6.0
