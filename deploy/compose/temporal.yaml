# These shorten an activity's round trip on a single server.
history.transferProcessorMaxPollRPS: [{ value: 1000 }]
matching.numTaskqueueReadPartitions: [{ value: 1 }]
matching.numTaskqueueWritePartitions: [{ value: 1 }]
system.enableActivityEagerExecution: [{ value: true }]
frontend.enableServerVersionCheck: [{ value: false }]
