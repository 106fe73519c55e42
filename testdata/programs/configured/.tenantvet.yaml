entry_points:
  - example.com/testdata/programs/configured.Jobs.Drop
  - example.com/testdata/programs/configured.Jobs.DropOwn
  - example.com/testdata/programs/configured.Name
sinks:
  - {function: example.com/testdata/programs/configured.Remote.Run, sql: 1}
  - {function: example.com/testdata/programs/configured.fetch, sql: 0, args: 2}
