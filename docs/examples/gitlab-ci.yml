# For a project that has tsprov among its devDependencies, on a runner with the shell executor, Docker and Node.
# With docker:dind the hosts would be on another machine than the tests, which the lab does not support.
test:
  tags: [shell]
  timeout: 30 minutes
  script:
    - npm ci
    - docker build -t "app:$CI_JOB_ID" .
    - npx tsprov lab run --nodes 3 --load-image "app:$CI_JOB_ID" -- npm test
