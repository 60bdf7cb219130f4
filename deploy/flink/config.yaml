# A standalone Flink session cluster for Tersely. Compose, Kubernetes and the tests all start from this file.
jobmanager.rpc.address: jobmanager
jobmanager.rpc.port: 6123
jobmanager.bind-host: 0.0.0.0
jobmanager.memory.process.size: 1600m
blob.server.port: 6124
rest.address: jobmanager
rest.bind-address: 0.0.0.0

taskmanager.bind-host: 0.0.0.0
taskmanager.rpc.port: 6122
# One for each core. Python does the work, outside the JVM, and only part names and rule counts pass through.
taskmanager.numberOfTaskSlots: 2
taskmanager.memory.process.size: 1728m
# Each job brings Beam's classes anew.
taskmanager.memory.jvm-metaspace.size: 384m
jobmanager.memory.jvm-metaspace.size: 384m

# Without this, a batch job fails with its first lost task manager. A retry skips the finished parts.
restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 3
restart-strategy.fixed-delay.delay: 20 s

env.java.opts.all: >-
  --add-exports=java.base/sun.net.util=ALL-UNNAMED
  --add-opens=java.base/java.io=ALL-UNNAMED
  --add-opens=java.base/java.lang=ALL-UNNAMED
  --add-opens=java.base/java.net=ALL-UNNAMED
  --add-opens=java.base/java.nio=ALL-UNNAMED
  --add-opens=java.base/java.util=ALL-UNNAMED
  --add-opens=java.base/java.util.concurrent=ALL-UNNAMED
  --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
