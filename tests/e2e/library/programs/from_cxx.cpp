// The header serves C++ too.
#include <cordon/cordon.h>

#include <iostream>
#include <memory>
#include <string>

int main()
{
    std::unique_ptr<cordon_policy, decltype(&cordon_policy_free)> policy(cordon_policy_new(), cordon_policy_free);
    const char *const argv[] = { "echo", "hello", nullptr };
    const int streams[] = { CORDON_DEV_NULL, CORDON_PIPE, CORDON_DEV_NULL };
    cordon_process *process = nullptr;
    std::string output;
    auto collect = [](void *text, int, const char *bytes, size_t length) {
        static_cast<std::string *>(text)->append(bytes, length);
    };

    if (cordon_spawn(policy.get(), argv, streams, &process, nullptr) < 0)
        return 1;
    int status = cordon_process_wait(process, collect, &output, nullptr);
    cordon_process_free(process);
    std::cout << cordon_version() << ' ' << output;
    return status;
}
