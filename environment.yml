# conda env create -f environment.yml && conda activate labreport
# The Python libraries, Snakemake among them, come through pip at the versions in requirements.lock.
name: labreport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.14
  - harfbuzz >=4.1  # holds HarfBuzz-Subset
  - pango >=1.44
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .
