# Each use gives its files and keys:
#
#   - id: nestsort
#     files: ^data/countries\.csv$
#     args: [--by, code]

- id: nestsort
  name: nestsort
  description: Sorts the records of XML, JSON, JSON Lines and CSV files in place
  entry: nestsort sort --in-place
  language: python
  require_serial: true

- id: nestsort-check
  name: nestsort --check
  description: Fails if the records of a file are out of order, and changes nothing
  entry: nestsort sort --check
  language: python
  require_serial: true
