"""The pages, one module for each subject. Their addresses are not public: scripts use the API."""
