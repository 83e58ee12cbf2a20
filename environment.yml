name: rlsupport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  # conda-forge has no Python 3.15 builds of Numba, scikit-learn, Matplotlib or JupyterLab yet.
  - pip:
      - -c requirements.txt
      - -e .[lab]
