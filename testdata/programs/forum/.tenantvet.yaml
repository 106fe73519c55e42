tables:
  posts: {shared: true}
