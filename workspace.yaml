load_from:
  - python_module:
      module_name: knockon.dagster_project.definitions
